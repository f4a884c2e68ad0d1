"""One module for each feature. A handler converts, asks the workspace, and converts back."""
