- id: movie_night
  name: Movie night
  entities:
    light.living_room_ceiling: "off"
    light.living_room_lamp:
      state: "on"
      brightness: 40
