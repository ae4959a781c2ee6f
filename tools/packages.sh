# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that each kind of work needs. Read by ./dev and the Dockerfile.

build_packages=(
  cmake g++ llvm-19-dev ninja-build pkg-config
  libboost1.81-dev libcli11-dev libfmt-dev libgrpc++-dev libprotobuf-dev libspdlog-dev libssl-dev
  prometheus-cpp-dev protobuf-compiler protobuf-compiler-grpc zlib1g-dev
)
# What configuring looks for must be there the first time, whichever command that is.
developer_packages=(ccache clang-19 libclang-rt-19-dev libgmock-dev libgtest-dev python3)
test_packages=(
  chromium chromium-driver python3-selenium
  git iproute2 make openmpi-bin openssl
  python3-grpcio python3-numpy python3-protobuf python3-pytest
)
sanitize_packages=(llvm-19)  # It names lines in reports.
lint_packages=(
  clang-format-19 clang-tidy-19 flake8 git libhiredis-dev mypy python3-numpy python3-pytest shellcheck
)
bench_packages=(libhiredis-dev libopenblas0-pthread python3-numpy redis-server)
deploy_packages=(docker-compose dpkg-dev file mmdebstrap podman python3-yaml)

# And from conda-forge, for tests/python.
conda_packages=(
  python=3.12 pytorch-cpu ml_dtypes numpy pip pybind11 pytest pytest-xdist scikit-build-core
  setuptools wheel
)

# Installs those of the given packages that are missing.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "not a Debian system; going on as if these were installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == \
      installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "please install these packages as root: ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "installing ${missing[*]}" >&2
  # One broken source among the user's need not keep us from the others.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}"
}
