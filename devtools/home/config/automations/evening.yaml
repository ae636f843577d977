# Written years ago, in the syntax of the time.
- id: movie_time
  alias: Movie time
  trigger:
    platform: state
    entity_id: media_player.living_room_tv
    from: "off"
    to: playing
  action:
    - service: scene.turn_on
      entity_id: scene.movie_night
    - service: light.turn_off
      entity_id: light.living_room_lmap

- id: bedtime
  alias: Bedtime
  trigger:
    - platform: state
      entity_id: input_select.house_mode
      to: Night
  action:
    - service: script.good_night
