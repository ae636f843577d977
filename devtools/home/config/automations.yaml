- id: porch_light_on_motion
  alias: Porch light on motion
  description: Lights the way to the door, unless guests sleep in the front room.
  triggers:
    - trigger: state
      entity_id: binary_sensor.porch_motion
      to: "on"
  conditions:
    - condition: state
      entity_id: input_boolean.guest_mode
      state: "off"
  actions:
    - action: light.turn_on
      target:
        entity_id: light.porch
    - delay: "00:02:00"
    - action: light.turn_off
      target:
        entity_id: light.porch
  mode: restart
- id: hall_light_on_motion
  alias: Hall light on motion
  triggers:
    - trigger: state
      entity_id: binary_sensor.hall_motion
      to: "on"
  actions:
    - action: light.turn_on
      target:
        entity_id: light.hall
      data:
        brightness_pct: 60
- id: office_light
  alias: Office light
  use_blueprint:
    path: demo/motion_light.yaml
    input:
      motion: binary_sensor.office_motion
      light: light.office_desk
- id: leak_alert
  alias: Leak alert
  triggers:
    - trigger: device
      domain: binary_sensor
      type: moist
      device_id: 227eab3e541b9701c72e72d72a937ea3
      entity_id: binary_sensor.kitchen_leak
  actions:
    - action: switch.turn_off
      target:
        entity_id: switch.dishwasher
    - action: script.notify_family
      data:
        message: Water under the dishwasher
- id: holiday_lights
  alias: Holiday lights
  triggers:
    - trigger: sun
      event: sunset
  conditions:
    - condition: state
      entity_id: input_boolean.vacation_mode
      state: "on"
  actions:
    - action: light.turn_on
      target:
        label_id: night_lights
