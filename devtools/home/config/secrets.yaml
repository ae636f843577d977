# All made up.
home_latitude: 52.373104
home_longitude: 4.892215
doorbell_webhook: doorbell-8fK2mQx7Lr4TzW9c
alarm_code: "739154"
alarm_token: Bearer at-N3vB6yHs0DgE5kUo
# An ordinary word, which answers must not blank out.
favourite_room: kitchen
