"""What the tests of all areas share. docs/development.md shows how to use it."""
