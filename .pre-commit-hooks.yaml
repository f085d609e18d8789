- id: mojiscope
  name: mojiscope check
  description: Fails on malformed bytes, mojibake and other damage to text.
  entry: mojiscope check --quiet --force-exclude
  language: rust
  types: [text]
  require_serial: true

- id: mojiscope-fix
  name: mojiscope fix
  description: Converts to UTF-8, and mends the damage of which mojiscope is sure.
  entry: mojiscope fix --write --force-exclude
  language: rust
  types: [text]
  require_serial: true
