"""What pytest loads. A project's own package named `vnpu`, with generated stubs, may hide ours."""
from importlib.util import find_spec

pytest_plugins = [name for name in ["vnpu._pytest_plugin"] if find_spec(name)]
