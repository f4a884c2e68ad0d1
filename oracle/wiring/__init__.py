"""Calls, dispatch, injection and routes, against model-labelled cases."""
