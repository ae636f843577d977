good_night:
  alias: Good night
  sequence:
    - action: light.turn_off
      target:
        floor_id: ground
    - action: cover.close_cover
      target:
        entity_id: cover.bedroom_blind
    - action: lock.lock
      target:
        entity_id: lock.front_door
      data:
        code: !secret alarm_code
notify_family:
  alias: Notify family
  mode: queued
  fields:
    message:
      description: What to say
      required: true
      selector:
        text:
  sequence:
    - action: notify.mobile_app_alex_phone
      data:
        message: "{{ message }}"
