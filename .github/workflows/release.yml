# On a tag such as v1.2.0, builds the wheel and the tarball, tests them, and attaches them to a release.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      # The tests make a bare root, in a namespace of their own.
      options: --privileged
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: git config --global --add safe.directory "$PWD" && scripts/package
      - name: The tag is the program's version
        if: github.ref_type == 'tag'
        run: test -e "dist/ulpscope-${GITHUB_REF_NAME#v}-linux-x86_64.tar.xz"
      - run: ULPSCOPE_REQUIRE_DEVICES=1 ULPSCOPE_DIST="$PWD/dist" scripts/test
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/

  ubuntu:
    needs: package
    strategy:
      matrix:
        system: [ubuntu-22.04, ubuntu-24.04]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - run: python3 -m venv venv && venv/bin/pip install ./*.whl && tar xf ./*.tar.xz --strip-components=1
      - run: bin/ulpscope gate --contract correctly-rounded --op sqrt --type f16,f32 --lowering llvm
      - run: venv/bin/python -c 'import numpy, ulpscope; ulpscope.assert_accurate(numpy.sqrt, op="sqrt", max_ulp=0.5)'

  release:
    needs: ubuntu
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - run: gh release create "$GITHUB_REF_NAME" ./*.whl ./*.tar.xz --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
