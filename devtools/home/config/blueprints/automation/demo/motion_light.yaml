blueprint:
  name: Motion light
  description: Turns a light on with motion, and off after a while.
  domain: automation
  input:
    motion:
      name: Motion sensor
      selector:
        entity:
          domain: binary_sensor
    light:
      name: Light
      selector:
        entity:
          domain: light
    seconds:
      name: Time on
      default: 120
      selector:
        number:
          min: 0
          max: 3600

mode: restart
triggers:
  - trigger: state
    entity_id: !input motion
    to: "on"
actions:
  - action: light.turn_on
    target:
      entity_id: !input light
  - delay: !input seconds
  - action: light.turn_off
    target:
      entity_id: !input light
