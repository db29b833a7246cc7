# Publishes the playground from the main branch, and attaches binaries and wheels to a tagged release.
name: Release

on:
  push:
    branches: [main]
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  site:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup default stable && rustup update stable
      - run: web/build
      - uses: actions/upload-pages-artifact@v3
        with:
          path: web/dist
      - id: deploy
        uses: actions/deploy-pages@v4

  build:
    if: startsWith(github.ref, 'refs/tags/')
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, program: engine }
          - { os: macos-latest, target: aarch64-apple-darwin, program: engine }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, program: engine.exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      PROGRAM: ${{ matrix.program }}
      TARGET: ${{ matrix.target }}
    steps:
      # The crates' licences and the driver's specs are links.
      - run: git config --global core.symlinks true
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup default stable && rustup update stable
      - name: Build, try and pack the command
        run: |
          cargo build --locked --release --features cluster --target "$TARGET"
          cp "target/$TARGET/release/$PROGRAM" .
          "./$PROGRAM" test raft rules/hanoi
          mkdir dist
          tar -czf "dist/statewave-$GITHUB_REF_NAME-$TARGET.tar.gz" "$PROGRAM" README.md LICENSE-*
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --locked --release --manifest-path python/Cargo.toml --out dist
          manylinux: auto
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
