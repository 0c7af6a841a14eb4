#!/bin/sh
# Runs a script of package.json, from the project's root, or says what is missing.
for program in node npm; do
  if ! command -v "$program" >/dev/null; then
    echo "The page tests need $program on PATH. Install Node 18.18 or later, or skip them: ctest -LE browser" >&2
    exit 1
  fi
done
if [ ! -d node_modules ]; then
  echo "The page tests need their packages. Run 'npm ci' in $PWD, or skip them: ctest -LE browser" >&2
  exit 1
fi
exec npm run --silent --no-update-notifier "$1"
