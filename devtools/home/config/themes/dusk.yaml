Dusk:
  primary-color: "#5c6bc0"
