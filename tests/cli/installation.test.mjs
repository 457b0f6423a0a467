// What ulpscope finds on a machine, and what it keeps from a user's code.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { compile, exec, exits, folder, needs, ok, one, program, read, root, withVariables, write } from "./support.mjs";

const toolkits = ["/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"].filter((each) => fs.existsSync(each));

test("libdevice is found in NVIDIA's wheels and in Triton's", () => {
  const hidden = toolkits.flatMap((each) => ["--tmpfs", fs.realpathSync(each)]);
  const stateWith = (packages) => {
    const variables = { PATH: "/usr/bin", PYTHONPATH: packages, ULPSCOPE_PREFIX: folder };
    const words = ["--dev-bind", "/", "/", ...hidden, program, "doctor"];
    return exec("bwrap", words, { env: variables }).stdout.match(/^device host +(ok|missing)/m)[1];
  };
  assert.equal(stateWith(folder), "missing");
  for (const [number, place] of [
    "nvidia/cu13/nvvm/libdevice",
    "nvidia/cuda_nvcc/nvvm/libdevice",
    "triton/backends/nvidia/lib",
    "triton/third_party/cuda/lib",
  ].entries()) {
    const packages = path.join(folder, `packages-${number}`);
    fs.mkdirSync(`${packages}/${place}`, { recursive: true });
    write(`${packages}/${place}/libdevice.10.bc`, "");
    assert.equal(stateWith(packages), "ok", place);
  }
});

test("a library that would get one of ulpscope's own functions is refused", () => {
  const source = "float Sleef_expf_u10(float); float mine(float x) { return Sleef_expf_u10(x); }";
  const measure = "run --op exp --type f32 --inputs edge --symbol mine --library";
  assert.match(exits(2, measure, compile("loose.so", source, "-shared", "-fPIC")), /undefined symbol: Sleef_expf_u10/);
  assert.equal(one(measure, compile("linked.so", source, "-shared", "-fPIC", "-lsleef")).status, "measured");
});

test("what a library loads or looks up by itself is never ulpscope's own", () => {
  const library = (name, source) => compile(name, source, "-shared", "-fPIC");
  const plugin = library(
    "plugin.so",
    "float Sleef_tanhf_u10(float x) { return 42; } float mine(float x) { return Sleef_tanhf_u10(x); }",
  );
  for (const lookUp of [`dlsym(dlopen("${plugin}", RTLD_NOW), "mine")`, 'dlsym(RTLD_DEFAULT, "Sleef_tanhf_u10")']) {
    const front = library(
      "front.so",
      `#define _GNU_SOURCE
       #include <dlfcn.h>
       float front(float x) { float (*found)(float) = ${lookUp}; return found ? found(x) : 42; }`,
    );
    assert.equal(one("eval tanh 1 --symbol front --library", front).got_decimal, "42", lookUp);
  }
});

test("an OpenCL device that takes no SPIR-V is listed with that reason", needs("pocl"), () => {
  const source = `#define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stddef.h>
    enum { IlVersion = 0x105B, InvalidValue = -30 };
    int clGetDeviceInfo(void *device, unsigned name, size_t size, void *value, size_t *used) {
      int (*real)(void *, unsigned, size_t, void *, size_t *) = dlsym(RTLD_NEXT, "clGetDeviceInfo");
      return name == IlVersion ? InvalidValue : real(device, name, size, value, used);
    }`;
  const variables = {
    LD_PRELOAD: compile("old-driver.so", source, "-shared", "-fPIC"),
    ASAN_OPTIONS: `${process.env.ASAN_OPTIONS ?? ""}:verify_asan_link_order=0`,
    OCL_ICD_VENDORS: `${root}/.deps/conda/etc/OpenCL/vendors`,
  };
  withVariables(variables, () => {
    assert.match(ok("list devices"), /^opencl:cpu\S* +unavailable +its driver takes no SPIR-V/m);
    assert.match(exits(2, "run --op exp --type f32 --device opencl:cpu"), /takes no SPIR-V/);
  });
});

test("each release of QEMU gets the names that it has for a CPU's features", needs("riscv64"), () => {
  const real = exec("which", ["qemu-riscv64"]).stdout.trim();
  for (const [version, name] of [
    ["7.2.22", "Zfh"],
    ["8.1.5", "Zfh"],
    ["8.2.2", "zfh"],
    ["10.1.0", "zfh"],
  ]) {
    const script = `#!/bin/sh
      [ "$1" = --version ] && echo "qemu-riscv64 version ${version} (Debian 1:7.2)" && exit
      echo "$2" > cpu && shift 2 && exec ${real} "$@"`;
    write("qemu-riscv64", script, 0o755);
    withVariables({ PATH: `${folder}:${process.env.PATH}` }, () =>
      ok("eval floor 1.5 --lowering llvm --device riscv64"),
    );
    assert.match(read("cpu"), new RegExp(`,${name}=true`), version);
  }
});
