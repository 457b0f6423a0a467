"""Makes the wheel and the tarball from a build."""
