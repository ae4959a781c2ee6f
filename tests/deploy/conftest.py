def pytest_addoption(parser):
    parser.addoption("--engine", choices=["docker", "podman"],
                     help="default: Docker if its engine answers, or else Podman")
    parser.addoption("--base", help="the base image; default: the Dockerfile's with Docker, and "
                     "with Podman one made from this machine's apt sources")
