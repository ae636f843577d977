- sensor:
    - name: Indoor average
      unique_id: indoor_average
      unit_of_measurement: °C
      state: >
        {% from 'climate.jinja' import mean_of %}
        {{ mean_of(['sensor.kitchen_temperature', 'sensor.bedroom_temperature']) }}
  binary_sensor:
    - name: Dishwasher running
      unique_id: dishwasher_running
      device_class: running
      state: "{{ states('sensor.dishwasher_power') | float(0) > 10 }}"
