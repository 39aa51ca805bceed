# This workflow has not been run yet. The window's tests need Xvfb, so they run on Linux only.
name: Tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: tests/run
      - if: runner.os == 'macOS'
        run: brew install luajit pkgconf && LUPA_NO_BUNDLE=true python -m pip install --no-binary lupa lupa
      - if: runner.os != 'Linux'
        run: python -m pip install --editable ".[cpp,test]"
      - if: runner.os != 'Linux'
        run: python -m pytest --numprocesses auto
