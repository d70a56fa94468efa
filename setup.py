"""Installs Copilot/ as limnoria_copilot: `Copilot` and the SDK's `copilot` would be one
directory on macOS and Windows."""

from setuptools import find_packages, setup

NAME = "limnoria_copilot"

setup(
    package_dir={NAME: "Copilot"},
    packages=[NAME, *(f"{NAME}.{package}" for package in find_packages("Copilot"))],
    package_data={"": ["*.css", "schema/*.sql", "*.html", "messages.pot", "locales/*.po"]},
)
