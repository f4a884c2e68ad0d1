- id: seamline
  name: seamline check
  description: Fail on a request that this commit leaves without a route.
  entry: seamline check
  args: [--since, HEAD]
  language: python
  # A request and its route lie in different files, and a deleted file is never passed to a hook.
  pass_filenames: false
  always_run: true
