"""Follow a program to its GPU code as the loader would, and judge that code for a GPU. Nothing is executed."""
