"""The plugin's part of Limnoria's registry, and the files that it names."""
