"""Text and files with a planted canary, and text that must come through as it is."""

from homeassistant.util.yaml.objects import NodeStrClass

CANARY = "Canary7xQ2"


def from_file(text, path):
    """Return a string as Home Assistant's loader does."""
    node = NodeStrClass(text)
    node.__config_file__ = path
    return node


LEAKS = [
    f"Connecting to rtsp://admin:{CANARY}@camera.local:554/stream",
    f"rtsp://admin:p@{CANARY}#/x@camera.local/stream",
    f"mysql://ha:{CANARY}@core-mariadb/homeassistant?charset=utf8mb4",
    f"mqtt://me@example.com:{CANARY}@broker",
    f"redis://:{CANARY}@cache",
    f"https://{CANARY}@github.com/me/home.git",
    f"/api/camera_proxy/camera.x?token={CANARY}",
    f"/api/media_player_proxy/media_player.tv?cache=1&token={CANARY}&x=1",
    f"/media/local/a.mp3?authSig={CANARY}",
    f"https://example.com/data?q=Oslo&appid={CANARY}a1b2c3d4",
    f"https://example.com/cb?code={CANARY}&state=1",
    f"https://example.com/?next=%2Fa%3Ftoken%3D{CANARY}%26b%3D1",
    f"http://cam/cgi?user=admin&pwd={CANARY}",
    f"POST /api/webhook/{CANARY} failed",
    f"https://discord.com/api/webhooks/1234/{CANARY}",
    f"https://hooks.nabu.casa/gAAAA{CANARY}==",
    f"https://hooks.slack.com/services/T0/B0/{CANARY}",
    f"https://api.telegram.org/bot123456789:AA{CANARY * 3}abc/send",
    f"The Wi-Fi password is {CANARY}.",
    f"X-Auth: {CANARY}",
    f"curl -d hello https://ntfy.sh/{CANARY}",
    f"https://freedns.afraid.org/dynamic/update.php?{CANARY}",
    f"docker login -u bob -p {CANARY}",
    f"url: pover://user@{CANARY}",
    f"discord://1234/{CANARY}",
    f"Sending to gotifys://push.example.com/{CANARY} failed",
    f"{{'gebruiker': 'bob', 'wachtwoord': '{CANARY}'}}",
    f"https://example.com/login?usuario=bob&senha={CANARY}",
    f"Authorization: Bearer {CANARY}",
    f"Authorization: Basic {CANARY}==",
    f"sent bearer {CANARY} twice",
    f"X-Api-Key: {CANARY}",
    f"Cookie: theme=dark; id={CANARY}",
    f"got eyJhbGciOiJIUzI1NiJ9.eyJpc3MiOiIxIn0.{CANARY} back",
    f"-----BEGIN RSA PRIVATE KEY-----\n{CANARY * 6}\n{CANARY}==\n-----END RSA PRIVATE KEY-----",
    f'{{"k": "-----BEGIN PRIVATE KEY-----\\n{CANARY * 6}\\n{CANARY * 6}',
    f"key hmro_{CANARY * 4} was refused",
    f"using sk-proj-{CANARY * 3}",
    f"using ghp_{CANARY * 4}",
    f"using xoxb-123-{CANARY * 2}",
    f"using AIza{CANARY * 3}abcde",
    f"login(user=bob, password={CANARY})",
    f"Server=db;Uid=ha;Pwd={CANARY};Port=1",
    f"{{'username': 'bob', 'password': 'two words {CANARY}'}}",
    f"""{{'password': "it's {CANARY}"}}""",
    f'{{"accessToken":"a\\"{CANARY}"}}',
    f'payload="{{\\"api_key\\": \\"{CANARY}\\"}}"',
    f"{{'token': b'{CANARY}'}}",
    f"{{'access_tokens': ['a', '{CANARY}']}}",
    f"{{'password': 'cut off {CANARY}",
    f"Login failed with password: {CANARY}",
    f"Größe İİİ 书房 PASSWORD={CANARY}",
    f"<password>{CANARY}</password>",
    f"curl -s -u admin:{CANARY} http://nas/",
    f"sshpass -p '{CANARY}' ssh nas",
    f"mosquitto_pub -h broker -P {CANARY} -t x",
    f"sshpass -p 'two words {CANARY}' ssh nas",
    f"mosquitto_pub -p 18830\n  -P {CANARY} -t x",
    f"mosquitto_pub -m '{{\nlevel: 1}}' -P {CANARY}",
    f"shell:\n  send: |\n    curl -d '{{\n    level: 1}}' -u bob:{CANARY} http://nas/",
    f"net rpc shutdown -I pc -U 'bob%{CANARY}'",
    f"mysqldump -u ha -p{CANARY} homeassistant",
    f"ipmitool -H server -U admin -P {CANARY} power on",
    f"echo {CANARY} | sudo -S reboot",
    f"ssh pc \"echo 'two words {CANARY}' | sudo -S reboot\"",
    f"plink -pw {CANARY} bob@pc",
    f"redis-cli -a {CANARY} ping",
    f"snmpget -v2c -c {CANARY} switch sysName.0",
    f"lftp -u bob,{CANARY} nas",
    f"7z a -p{CANARY} all.7z config",
    f"nmcli dev wifi connect Home password {CANARY}",
    f"curl -b 'session={CANARY}' http://nas/",
    f"WIFI:T:WPA;S:{{{{ name }}}};P:{CANARY};;",
    f"http://hue/api/{CANARY}/lights/1",
    f"http://kuma/api/push/{CANARY}?status=up",
    f"https://x.webhook.office.com/webhookb2/a@b/IncomingWebhook/{CANARY}/c",
    f"rtsps://nvr:7441/{CANARY:x<16.16}?enableSrtp",
    f"https://api.pirateweather.net/forecast/{CANARY * 4}/here",
    f"webcal://p1-caldav.icloud.com/published/2/{CANARY * 4}",
    f"platform=snmp, community={CANARY}",
    f"https://hc-ping.com/{CANARY}",
    f"backup --password {CANARY} --all",
    f"http://{{{{ user }}}}:{CANARY}@nas/",
    f"password=<a>{CANARY}",
    f"password=!{CANARY}",
    f"password=({CANARY}",
    f"password=[{CANARY}",
    f"password={CANARY}(x",
    f"invalid value for dictionary value @ data['password']. Got '{CANARY}'",
    f"expected str for dictionary value 'mqtt->password', got {CANARY}",
]

ORDINARY = [
    "password: !secret wifi",
    "api_key: !env_var KEY",
    "code: !input alarm_code",
    "token: [redacted]",
    "password: '[redacted]'",
    "password: ${wifi_password}",
    "code: '{{ code }}'",
    "password: \"{{ states('input_text.wifi') }}\"",
    'Authorization: "Bearer {{ token }}"',
    "status code: 404",
    "exit code: 1, error code: 10061, code=503",
    "{'code': 'not_found', 'message': 'x'} {'code': -32602}",
    "code (text): Code to unlock the lock",
    "code: Code used to arm the alarm.",
    "  password: The password of the account",
    "password: text, required",
    "fields: code, password, token",
    "Invalid password: please sign in again",
    "Error refreshing token: 401 Unauthorized",
    "Error refreshing token: ClientResponseError raised",
    "Bearer authentication is required",
    "code_format=number, code_arm_required=true, country_code=NL",
    "max_tokens: 3000, prompt_tokens=1204, token_type: Bearer",
    "pin: GPIO4, sda_pin: 21, key: temperature",
    "input_text.wifi_password: unavailable",
    "switch.door_code | Door code | on",
    "sensor.api_token=12345",
    "device_id: 0f3c5a7e9b1d4f6a8c0e2b4d6f8a1c3e",
    "context 01JH8Z3V5K7M9P2R4T6W8Y0A1C",
    "bypass: open, compass=north, keyboard: qwerty",
    "client = Client(host, password=self._password, token=entry.data[CONF_TOKEN])",
    'CONF_API_KEY = "api_key"',
    "def login(password: str, token: str | None = None):",
    "http://homeassistant.local:8123/lovelace/0?edit=1",
    "https://example.com:8443/users/@me and icon@2x.png",
    "https://cdn.example.com/npm/card@1.2.3/card.js",
    "/api/webhook/{{ id }}",
    "desk-lamp-in-the-living-room-2",
    "sw_version=10.2.0.14, firmware 192.168.1.1, v10.0.0.1, 1.2.3.4.5",
    "update.hub | Hub | 1.2.3.4 -> 1.2.3.5",
    "send: mosquitto_pub -t x\nmake: mkdir -p /tmp/a\nget: curl -O x\nrun: docker run -u root:root",
    "mysql -P3306 -p homeassistant",
    "snmpwalk -v2c -c public switch",
    "WIFI:T:WPA;S:{{ name }};P:{{ states('input_text.guests') }};;",
    "/api/config/automation/config/1699999999991 and /api/miniserver/sensors",
    "see https://community.home-assistant.io/t/1 or the Home Assistant Community: Store",
    "Chrome/120.0.6099.109",
    "127.0.0.1 0.0.0.0 255.255.255.0 224.0.0.251",
    "2027-01-02 12:30:45.123456+01:00 and 2027:01:02 12:30:45",
    "00:12:4b:00:25:e7:c4:a1",
    "xy_color=[0.31271, 0.32902], hs_color=(30.123, 70.456)",
    "21.333333333333332, 22.666666666666668",
    "书房台灯 | Größe | Спальня",
]

# name -> text, in which every CANARY and every 4821 must go
FILES = {
    "configuration.yaml": f"""\
mqtt:
  password: plain words {CANARY}  # was {CANARY}
  "api_key": "{CANARY}"
  # password: {CANARY}
  #token: two {CANARY}
rest:
  - headers: {{Authorization: Token {CANARY}, password: two {CANARY}, accept: json}}
    private_key: |
      {CANARY}
      # {CANARY}

      name: {CANARY}
    client_secret: >-
      {CANARY}
    passphrase: first
      second {CANARY}
    token:
      {CANARY}
    secret: "open
      {CANARY}"
    password: !!str {CANARY}
  - {{user: a, password: ({CANARY}, token: "first\\
      {CANARY}", secret: 'first
      {CANARY}', api_key: _(*{CANARY}}}
  - password: |-
      &{CANARY}
      ""{CANARY}
  - password: '{CANARY}''s'
    code: 4821
    pin: "4821"
shared: &login {CANARY}
other:
  password: *login
input_text:
  wifi:
    initial: {CANARY}
    mode: password
script:
  open:
    fields:
      code:
        description: The code
        default: 4821
    sequence:
      - condition: "{{{{ trigger.event.data.code == '4821' }}}}"
      - data: {{code: 4821}}
      - data:
          code: "{{{{ '4821' }}}}"
      - data:
          code: >
            {{{{ 4821 }}}}
""",
    "esphome/porch.yaml": f"""\
substitutions:
  home_net: {CANARY}
api:
  encryption:
    key: "{CANARY}"
ota:
  - platform: esphome
    password: "{CANARY}"
wifi:
  password: ${{home_net}}
  ap:
    password: {CANARY}
""",
    "zigbee2mqtt/configuration.yaml": f"""\
mqtt:
  server: mqtt://z:{CANARY}@broker
frontend:
  auth_token: {CANARY}
advanced:
  network_key:
    - 4821
    - 4821
  ext_pan_id: [4821, 4821,
    4821]
other:
  network_key:
  - 4821
""",
    "settings.json": f"""\
{{
  "password": "{CANARY}",
  "nested": {{"apiKey": "{CANARY}", "pin": 4821}},
  "token":
    "{CANARY}",
  "network_key": [
    4821,
    4821
  ],
  "credentials": {{
    "value": "{CANARY}"
  }}
}}
""",
    "custom_templates/door.jinja": f"""\
{{% set door_code = 4821 %}}{{% set password = '{CANARY}' %}}
{{% if code == "4821" %}}open{{% endif %}}
""",
    "pyscript/sync.py": f'''\
API_KEY = "{CANARY}"
password: str = '{CANARY}'
config["token"] = f"{CANARY}"
login(user="me", password="{CANARY}")
SECRET = """
{CANARY}
"""
''',
    "app.ini": f"[db]\npassword = two {CANARY}\n; token: {CANARY}\nremote_password {CANARY}\n",
    "run.sh": f"export API_TOKEN={CANARY}\nPASS='{CANARY} x'\n",
}

ORDINARY_FILES = {
    "configuration.yaml": """\
# The password is in the secrets file.
mqtt:
  password: !secret mqtt_password  # rotated yearly
  token: ""
  port: 1883
alarm_control_panel:
  - code_arm_required: false
    code_format: number
    code: !secret alarm
script:
  open:
    fields:
      password:
        name: Password
        description: >
          What to type in
        required: true
        selector:
          text:
            type: password
    sequence:
      - action: lock.unlock
        data:
          code: "{{ code }}"
          password: >
            {{ states('input_text.wifi') }}
      - data: {code: !secret alarm, password: "{{ password }}", key: up}
""",
    "esphome/porch.yaml": """\
wifi:
  password: ${wifi_password}
sensor:
  - pin: GPIO4
    name: Porch
  - pin:
      number: D2
      mode: INPUT_PULLUP
    key: temperature
""",
    "app.py": """\
CONF_PASSWORD = "password"
def login(self, password: str, token: str | None = None):
    self.password = password
    token = entry.data[CONF_TOKEN]
    entry: dict[str, Any] = {CONF_PASSWORD: password, CONF_TOKEN: info[CONF_TOKEN]}
    if not password:
        return {"password": password, "token": self.token, "api_key": config.get("k")}
""",
    "package.json": '{\n  "password": "",\n  "token": null,\n  "key": "name",\n  "code": 200\n}\n',
}
