title: Wall panel
views:
  - title: Hall
    cards:
      - type: weather-forecast
        entity: weather.home
      - type: entities
        title: Door
        entities:
          - lock.front_door
          - binary_sensor.front_door
          - entity: light.porch
            name: Outside
      - type: markdown
        content: "It is {{ states('sensor.kitchen_temperature') }} °C in the kitchen."
