input_number:
  comfort_temperature:
    name: Comfort temperature
    min: 16
    max: 24
    step: 0.5
    initial: 21
    unit_of_measurement: °C

automation:
  - id: heat_when_cold
    alias: Heat when cold
    triggers:
      - trigger: numeric_state
        entity_id: sensor.living_room_temperature
        below: 19
    conditions:
      - "{{ not is_state('input_select.house_mode', 'Away') }}"
    actions:
      - action: climate.set_temperature
        target:
          entity_id: climate.thermostat
        data:
          temperature: "{{ states('input_number.comfort_temperature') | float }}"
