automation:
  - id: front_door_announcement
    alias: Front door announcement
    triggers:
      - trigger: state
        entity_id: binary_sensor.front_door
        to: "on"
    actions:
      - action: counter.increment
        target:
          entity_id: counter.door_openings
      - action: notify.mobile_app_old_phone
        data:
          message: The front door opened

  - id: doorbell
    alias: Doorbell
    triggers:
      - trigger: webhook
        webhook_id: !secret doorbell_webhook
        local_only: true
    actions:
      - action: script.notify_family
        data:
          message: Someone is at the door

rest_command:
  arm_alarm:
    url: https://alarm.example/api/arm
    method: post
    headers:
      authorization: !secret alarm_token
