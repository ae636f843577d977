homeassistant:
  name: Canal House
  latitude: !secret home_latitude
  longitude: !secret home_longitude
  elevation: 2
  time_zone: Europe/Amsterdam
  unit_system: metric
  currency: EUR
  country: NL
  packages: !include_dir_named packages

# Not default_config: its discovery integrations would scan the network.
config:
energy:
history:
logbook:
mobile_app:
sun:

frontend:
  themes: !include_dir_merge_named themes

# The demo needs neither ffmpeg nor libturbojpeg, so their absence is not news.
logger:
  logs:
    haffmpeg: critical
    homeassistant.components.camera.img_util: critical

recorder:
  commit_interval: 1
  # More than the busy shape holds, so that the purge at 04:12 changes no answer.
  purge_keep_days: 14

lovelace:
  dashboards:
    wall-panel:
      mode: yaml
      title: Wall panel
      filename: dashboards/wall_panel.yaml

automation: !include automations.yaml
automation by_hand: !include_dir_merge_list automations
script: !include scripts.yaml
scene: !include scenes.yaml
template: !include templates.yaml

input_boolean:
  guest_mode:
    name: Guest mode
    icon: mdi:account-multiple

input_select:
  house_mode:
    name: House mode
    options: [Home, Away, Night]

counter:
  door_openings:
    name: Door openings

timer:
  laundry:
    name: Laundry
    duration: "01:30:00"

group:
  downstairs_lights:
    name: Downstairs lights
    entities:
      - light.kitchen_ceiling
      - light.living_room_ceiling
      - light.living_room_lamp
      - light.hall

zone:
  - name: Work
    latitude: 52.338871
    longitude: 4.872934
    radius: 150
