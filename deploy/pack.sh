#!/bin/sh
# Moves what runs into the given folder: the package's own files, and its dependencies less their sources.
set -eu
app=$1
mkdir -p "$app"
npm pack --ignore-scripts --silent --pack-destination "$app"
tar -xzf "$app"/truestride-*.tgz -C "$app" --strip-components 1
rm "$app"/truestride-*.tgz
chmod +x "$app/dist/cli/main.js"

npm prune --omit=dev --ignore-scripts --no-audit --no-fund
# The image only serves, on this one platform.
rm -rf node_modules/@tensorflow/tfjs-node
find node_modules/onnxruntime-node/bin -mindepth 3 -maxdepth 3 ! -path "*/linux/$(node -p process.arch)" -exec rm -r {} +
find node_modules -type f \( -name '*.map' -o -name '*.d.ts' -o -name '*.[acho]' \) -delete
mv node_modules "$app"
