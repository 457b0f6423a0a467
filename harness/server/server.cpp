#include "harness/server/server.h"

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "harness/server/explorer.h"
#include "harness/server/patient_server.h"
#include "reports/files/table.h"
#include "reports/views/html_report.h"

#include <sys/random.h>

namespace ulpscope {
namespace {

/// Another site's page can send requests here, by DNS rebinding or a plain form, but cannot forge these headers.
bool isForeign(const httplib::Request &request, int port) {
  const std::array hosts{fmt::format("127.0.0.1:{}", port), fmt::format("localhost:{}", port)};
  const std::string host = request.get_header_value("Host");
  return !contains(hosts, host) ||
         (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host);
}

std::string newToken() {
  std::array<unsigned char, 24> bytes{};
  ensure(getentropy(bytes.data(), bytes.size()) == 0, "the system gives random bytes");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

/// There is no cookie: a browser would send it to every other port of this machine too, whoever listens there.
bool hasToken(const httplib::Request &request, const std::string &token) {
  // Hashes are compared, so that the time taken says nothing of how much was right.
  return contentHash(token + request.get_param_value("token")) == contentHash(token + token) ||
         contentHash(token + request.get_header_value("Authorization")) == contentHash(token + "token " + token);
}

/// A person gets a page, and a script gets JSON. `wayOn` is the address of a page that exists, if they may know it.
void refuse(const httplib::Request &request, httplib::Response &response, int status, const std::string &why,
            const std::string &wayOn = "") {
  response.status = status;
  if (!mentions(request.get_header_value("Accept"), "text/html")) {
    response.set_content(jsonText({{"error", why}}), "application/json");
    return;
  }
  const std::string link = wayOn.empty() ? "" : fmt::format(R"(<p><a href="{}">Open the latest run</a></p>)", wayOn);
  response.set_content(
      fmt::format(R"(<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">)"
                  R"(<link rel="icon" href="data:,"><title>ulpscope</title>)"
                  "<h1>ulpscope cannot show this</h1><p>{}</p>{}</html>",
                  xmlText(why), link),
      "text/html; charset=utf-8");
}

} // namespace

void serveExplorer(const Settings &settings, int port, const std::function<void(const std::string &)> &announce) {
  Explorer explorer(settings);
  const std::string token = newToken();
  const auto respond = [&](const httplib::Request &request, httplib::Response &response, const char *type,
                           const std::function<std::string()> &content) {
    try {
      response.set_content(content(), type);
    } catch (const UserError &error) {
      refuse(request, response, 400, error.what(), "/?token=" + token);
    } catch (const Json::exception &error) {
      refuse(request, response, 400, error.what(), "/?token=" + token);
    }
  };
  PatientServer server;
  server.set_socket_options([](socket_t socket) {
    // The default would also share a port with another server.
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_payload_max_length(limits::requestBytes);
  server.set_default_headers({{"X-Frame-Options", "DENY"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"Cache-Control", "no-store"},
                              {"Referrer-Policy", "same-origin"}});
  server.set_pre_routing_handler([&](const httplib::Request &request, httplib::Response &response) {
    if (isForeign(request, port))
      refuse(request, response, 403, "only this machine's own page may ask");
    else if (!hasToken(request, token))
      refuse(request, response, 403, "open the address that `ulpscope serve` printed, with its token");
    else if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding") ||
             (request.method != "GET" && !request.has_header("Content-Length")))
      refuse(request, response, 411, "a request must be plain, with a Content-Length");
    return response.body.empty() ? httplib::Server::HandlerResponse::Unhandled
                                 : httplib::Server::HandlerResponse::Handled;
  });
  server.Get("/", [&](const httplib::Request &request, httplib::Response &response) {
    respond(request, response, "text/html; charset=utf-8",
            [&] { return htmlPage(explorer.page(request.get_param_value("run"), request.get_param_value("old"))); });
  });
  server.Post("/api/([a-z]+)", [&](const httplib::Request &request, httplib::Response &response) {
    const auto shallow = [](int depth, Json::parse_event_t, const Json &) {
      return depth < 8 ? true : throw UserError("the request is nested too deeply");
    };
    respond(request, response, "application/json",
            [&] { return jsonText(explorer.answer(request.matches[1], Json::parse(request.body, shallow))); });
  });
  int bound = port;
  if (port == 0)
    bound = server.bind_to_any_port("127.0.0.1");
  else if (!server.bind_to_port("127.0.0.1", port))
    bound = -1;
  if (bound < 0)
    throw UserError("cannot listen on port {}: {}; choose another with --port", port, std::strerror(errno));
  port = bound;
  announce(fmt::format("http://127.0.0.1:{}/?token={}", port, token));
  server.serve();
}

} // namespace ulpscope
