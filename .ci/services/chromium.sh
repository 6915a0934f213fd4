# Puts Chromium and its driver on the PATH. Each browser test starts its own.

command -v chromedriver >/dev/null || debian_install chromium chromium-driver
