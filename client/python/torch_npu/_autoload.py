"""The entry point by which `import torch` imports this package.

It has a module of its own because the package is still empty if it was imported before torch.
"""


def loaded() -> None:
    """Importing the package has done all there is to do."""
