"""What is masked with nothing learned, and what must survive that."""

import base64
import string
import uuid
from pathlib import Path
from random import Random

import homeassistant
import pytest
import yaml

from custom_components.ha_mcp_readonly.privacy.knowledge import Knowledge
from custom_components.ha_mcp_readonly.privacy.mask import Detail
from custom_components.ha_mcp_readonly.privacy.phrases import Phrases
from custom_components.ha_mcp_readonly.privacy.redactor import MASK, Redactor

HOME = (52.373123, 4.892211)
HEX = "9f8a7b6c5d4e3f2a1b0c4d5e6f708192"
UUID = "0b6c5a2e-9d3f-4c1a-8e7b-2f4d6a8c1e3b"
TOKEN = "uQiRzpo4DXghDmr9QzzfQu27cmVRsG"


def redactor(**options):
    return Redactor(Knowledge(position=HOME), **options)


def without_brackets(marked):
    """`«x»` marks what must go."""
    return marked.replace("«", "").replace("»", "")


def masked(marked):
    first, *rest = marked.split("«")
    return first + "".join(MASK + part.partition("»")[2] for part in rest)


TEXTS = [
    f"Using token «{TOKEN}»",
    f"Got «{HEX}» and «{UUID}» back",
    "Using key «x7Kq92Lm» for now",
    "The password is «Summer24!» again",
    "https://ntfy.example.org/«house_alerts»",
    "https://push.example.org/«alerts-x7k2p9»/json",
    f"https://n8n.example.org/webhook/«{UUID}»",
    "https://hooks.zapier.com/hooks/catch/«1234567»/«3bq7xka»/",
    f"https://outlook.example.com/owa/calendar/«{HEX}»/calendar.ics",
    f"https://www.airbnb.com/calendar/ical/12345678.ics?s=«{HEX}»",
    f"token=«{TOKEN}»&user=«{TOKEN[::-1]}»&title=Doorbell",
    "http://cam.local/snap.cgi?u=viewer&p=«hunter22»&channel=1",
    "Error running command: `python3 reboot.py router admin «Vugupule58»`, return code: 1",
    "Command failed (with return code 1): adb shell input text «827587»",
    "python3 reboot.py router admin «marigold»",
    'SMBPASS="«marigold»"',
    'requests.get(url, auth=("sam", "«marigold»"))',
    '{"name": "API_TOKEN", "value": "«marigold»", "type": "str"}',
    "- name: DB_PASSWORD\n  value: «marigold»",
    "login: sam:«marigold»",
    "| Device | Password |\n|---|---|\n| Router | «marigold» |\n",
    "The door code for Sam is «4821».",
    "<Event zha_event[L]: command=arm, args=[0, '«4821»', 0]>",
    "Das Passwort für Gäste lautet «Tulpe2031». Viel Spaß",
    "Le mot de passe du routeur est «Tulipe2031»",
    "Backlog Password2 «MapleSyrup41»; Restart 1",
    "# the printer's login was root / «Maple4471»",
    '{"method": "user.login", "params": ["«Maple4471»"]}',
    "**Password:** «marigold»\nThe password is `«blue heron»`",
    "Written on the box: «Maple41!»",
    "Session «7c1e9a04b3f6d285» has ended",
    "Türcode: «4821», toegangscode «5932», code du portail: «6043»",
    "Code «739104» is valid today",
    "OTP code «7391» has expired, and «739104» is your shop PIN",
    "Refused sam with pass «Maple4471», and with pw «Maple4472»",
    "{{ 'admin:«marigold»' | base64_encode }} creds=«marigold»",
    "Left «Summer24», «hunter22», «2024tulips», «P4ssw0rd», «x7Kq92Lm» and «Sunshine1» here",
    "Or «pa$$word», «Tr0ub4dor&3», «Blue-Heron-77», «Maple_41», «Summer@2024» or «TULIPS2031».",
    '{"params": ["sam", "«Tulip2031»"]} a=«Tulip2032»&b=1 admin/«Tulip2033»',
    "{{ iif(entered == '«Tulip2031»', 'yes', 'no') }}",
    "The wifi password for guests is «marigold». Signed in with password «buttercup» again",
    "Das Passwort lautet «sonnenblume», Wi-Fi key: «marigold»",
    "# router: admin / «marigold»",
    "X-Device-Ticket: «marigold»",
    "http://cam.local/snap.cgi?u=viewer&p=«marigold»",
    "Front door opened with «4821». The combination is «5932»",
    "python3 reboot.py router.lan sam «marigold»",
    "Check in at 4. Lockbox «3793». Scan it, or enter\n### «968-81-860»",
    "Mot de passe de l'alarme : «hortensia». Hasło do wifi to «truskawka», zapraszamy",
    "Пароль от вайфая: «klubnika». 密码：«caomeijiang»",
    "Le digicode est le «4682B», ou «27A49». ALARME OFF «5092»",
    "extra keys not allowed @ data['usercod']. Got '«758552»'",
    "/api/x.json?key=«marigolds»&b=1 /remote_control?code=«76402353»&key=volumeup",
    "jeton: «86kbjq»",
    "http://hub.local:8088/api/«uQiRzpo4DXghDmr9QzzfQu27cmVRsG»/groups/3",
    "The safe's combination is «38-12-57»",
    "门锁密码是«482193»，请保密。Wi-Fiパスワードは«sakurasaku»です。欢迎«Tulip2031»来",
    "La clave del wifi es «mariposas» para todos. Senha do wifi é «jabuticaba» e pronto",
    "{% set people = {'«4821»': 'Ola'} %}{{ value_json['5932'] == '1002' }}",
    "http://hub.local/cmd?k=«482193»&cityid=275979",
    "python3 meter.py jan.kowalski «truskawka»",
    "http://pv.example/get.php?idl=1&p=«fotowolt9»&tm=2 Nowe hasło do szkoły to «Szkola.2027»",
    "http://plug.local/cm?user=admin&password=«marigold»&cmnd=Power%20TOGGLE",
    "auth: {username: admin, password: «marigold»}}",
    "Error running command: `sshpass -p '«marigold»' ssh -p 2222 nas`",
    "Error running command: `(echo admin; sleep 1; echo «marigold») | telnet hub`",
    "{{ states('input_text.door_pin') in [first, '«4821»'] }}",
    "The password is «butterfly». Sieć Dom, hasło «kawaiciastko». Wachtwoord van je account.",
    "Left «TradlostHemma9» here. wifi_losen=«marigold»",
    "**Door code:** «6399»",
    "upsrw -u monitor -p «marigold» ups",
    "rtmp://video.example.org/live2/«ab12-cd34-ef56-gh78»",
    "Pairing code «3497-011-2332», DSK «48213»-10001-20002-30003-40004-50005-60006-00007",
]
ORDINARY = [
    f"sensor.tuya_{HEX[:22]}_power sensor.0x00158d0001a2b3c4_temperature",
    f"device_id: {HEX}\nunique_id: {UUID}\n- id: '{HEX}'\nrun {HEX}",
    "zigbee2mqtt/0x00158d0001a2b3c4/set shellies/shellyplug-s-A4CF12F45678/relay/0",
    f"state_topic: ring/{UUID}/camera/motion",
    "rtsp://cam.local:554/h264Preview_01_main?size=1920x1080&from=2027-01-02T10:00:00",
    "https://github.com/home-assistant/core/issues/123456",
    "/hacsfiles/card-mod/card-mod.js?hacstag=190927524343",
    "TS0601 _TZE200_cwbvmsar LYWSD03MMC HmIP-eTRV-2 getXMLHttpRequest Durchschnittstemperatur",
    "Updated to 14.3.0.1",
    "Washer fault code 1063, error E21, exit code 127",
    "{'text': 'Patchy rain', 'code': 1063}",
    '<path d="M12.34567,18.76543 L20.12345,30.98765 M19 13h-6v6h-2v-6H5v-2h6V5h2v6h6v2z"/>',
    "{{ [21.4567, 22.12345] | join(', ') }}",
    "python3 /config/scripts/fetch.py --port 8081 --device ttyUSB0 | base64 && sleep 3600",
    "home/OMG_ESP32_BLE/BTtoMQTT/A4C138F3E2D1 /local/plan.png?v=20240101a",
    f"media-source://radio_browser/{UUID}",
    "spotify:playlist:37i9dQZF1DXcBWIGoYBM5M",
    "Front door open for 1200 seconds, drawing 1534 W since 2027-01-02T10:00:00+01:00",
    "Login failed for shellyplug-s-A4CF12F45678 on sensor.tuya_12ab34 (esp32_c3, v2.10.14)",
    "Wrong password. Model DS220plus says so, in **Room101**",
    "Radios 00124b0029113a7f and 84fd27fffe9b12c5, topic tele/7c1e9a04b3f6d285/STATE",
    "sha256 base64 float32 utf8mb4 python312 Relay12 Power1 1920x1080 10minutes ESP8266 ds18b20",
    "Thread-12 SyncWorker_14 Task-1234 pi@raspberry4 x*100 %Y%m%d issue#123 R&D h264",
    "name: Tulip2031, {{ heron24 + value_json['Heron24'] }} /local/Heron24.png Heron24: 1",
    "The password is incorrect. The password is required for this. Password is used to sign in",
    "Garage Power went from 1534 to 1621. Front Door Lock changed 1534 times",
    "X-Forwarded-For: nobody, X-Requested-With: XMLHttpRequest",
    "command_on: JgBYAAABJpMSExITEjcTEhMSExITEhMSEjgSOBITEjcTNxM3EjgSOBITEhMSExI3ExITEhMSEgANBQ==",
    "Error running command: `ssh -p 2222 admin@nas1 poweroff`, kod błędu 1063",
    "https://open.spotify.com/playlist/37i9dQZF1DXcBWIGoYBM5M",
    "/history?entity_id=input_text.mdp_wifi&start_date=2027-01-02T20:32:00Z",
    'vacuum.send_command {command: "app_zoned_clean", params: [[23510, 25311, 1]]}',
    "firmware V100R001C00SPC153, controllerID: ecoMAX860P3, /near?installationId=8077",
    "{name: Hasło WiFi dla gości} tele/plug/STATE, phone battery at 2027-01-02 10:00:00",
    "Wrong password, so colour=#FF8C00",
    "unique_id: 7c1e9a04b3f6d285",
    "ssh -u pi -p 22 host; set pwm on GPIO12345; 1063 is the error code",
    "Closed with code 1006, errorcode 100234, postcode 8033, Fehlercode: 4711",
    "0.0123456789 at 07:15:00 on 01.02.2027, ids 0012345678 and 01 02 03",
    "Light 2 Way switch, Hall Drive 3, icon@2x.png, 00:12:4b:00:25:e7:c4:a1",
]
CONFIGURATIONS = [
    """
klucz: '«truskawka»'
cards:
- type: markdown
  content: 'Skrytka: «6199»'
headers:
  Hausfreund: '«marigold»'
  Content-Type: application/json
button:
- command_topic: gate/set
  payload_press: '«739104»'
""",
    """
sequence:
- variables:
    sitter: '«4821»'
    heater_watts: 1825
    cutoff: 1250
    check: '{{ entered == «5932» and power * 1234 > 1535 }}'
- action: remote.send_command
  data:
    command: '«Lit_6237»'
- action: remote.send_command
  data:
    command: ['«4»', '«8»', '«2»', '«1»']
- action: notify.all
  data:
    message: Use «7391» tonight. Flight 4822 lands, 1534 steps to go
- condition: '{{ trigger.event.data.event == 1002 }}'
""",
    """
shell_command:
  reboot: python3 reboot.py router admin «Vugupule58»
  wake: /config/wake nas «Zubra77!x»
""",
    """
actions:
- action: androidtv.adb_command
  data:
    command: input text «827587»
""",
    """
alias: Keypad
triggers:
- trigger: event
  event_type: zha_event
  event_data:
    args:
    - '«4821»'
variables:
  valid_codes:
  - '«1357»'
  people:
    '«9285»': Grandma
conditions:
- '{{ trigger.event.data.args[1] == "«6172»" }}'
actions:
- delay: 1250
- condition: '{{ waited > 1260 }}'
- action: modbus.write_register
  data:
    address: 30775
    tint: '#123456'
- action: lock.unlock
  data:
    error_code: 1063
""",
    """
triggers:
- trigger: event
  event_type: esphome.rf_code_received
  event_data:
    code: 1063
actions:
- action: notify.all
  data:
    level: 4821
""",
]


def test_only_the_credential_goes():
    assert [redactor().text(without_brackets(text)) for text in TEXTS] == list(map(masked, TEXTS))


def test_ids_topics_versions_and_fault_codes_survive():
    assert [redactor().text(text) for text in ORDINARY] == ORDINARY


@pytest.mark.parametrize("marked", CONFIGURATIONS, ids=range(len(CONFIGURATIONS)))
def test_a_file_and_its_data_are_masked_alike_and_stay_so(marked):
    text, redact = without_brackets(marked), redactor()
    assert redact.text(redact.file_text(text, "a.yaml")) == masked(marked)
    assert redactor().data(yaml.safe_load(text)) == yaml.safe_load(masked(marked))


def test_a_keypads_event_loses_its_code_and_a_forecast_keeps_its_own():
    event = {"command_class_name": "Entry Control", "node_id": 1234, "event_data": "4821"}
    assert redactor().data(event) == event | {"event_data": MASK}
    assert redactor().attributes("sensor.outside", {"code": 1063}) == {"code": 1063}
    assert redactor().attributes("lock.shed", {"code": 1063, "by": "4821"}) == {
        "code": MASK,
        "by": MASK,
    }


def test_a_key_is_a_credentials_by_its_ending_or_by_its_neighbour():
    hidden = {"pickup_code": "739104", "securityAnswer": "marigold"}
    kept = {"product_code": "739104", "error_code": 4821, "post_code": "8033", "key": "level"}
    assert redactor().data(hidden) == dict.fromkeys(hidden, MASK)
    assert [redactor().data({key: kept[key]})[key] for key in kept] == list(kept.values())
    network = redactor(share_location=True).data({"ssid": "Heron", "key": "marigold"})
    assert network == {"ssid": "Heron", "key": MASK}
    names = ("deurcode", "code_portail", "locker_code", "fehlercode", "weather_code", "postcode")
    states = [redactor().state(f"input_number.{name}", "4821.0") for name in names]
    assert states == [MASK] * 3 + ["4821.0"] * 3


def test_a_text_helper_loses_a_code_within_its_text():
    texts = {"Sam, 4821": f"Sam, {MASK}", "Peak of 4821 W at 07:15": "Peak of 4821 W at 07:15"}
    assert {text: redactor().state("input_text.note", text) for text in texts} == texts


def test_a_file_loses_the_code_that_a_helper_starts_with_or_a_keypad_is_compared_with():
    marked = """
input_text:
  guest: {initial: "Sam, «4821»"}
  cleaner:
    initial: Kim, «5932»
  zip_code: {initial: "Town 8033"}
  car_token: {max: 255, initial: «marigold»}
  guest_pw: {name: Guests, icon: mdi:wifi}
input_number:
  keypad_pin: {min: 0, max: 9999}
key_collector:
  - on_result:
      - lambda: return x == "«739104»";
"""
    assert redactor().file_text(without_brackets(marked), "a.yaml") == masked(marked)


def test_a_calendar_loses_its_codes():
    notes = [("family", "4821"), ("door_codes", "Sam 4821"), ("family", "Flight 4821")]
    shown = [redactor().note(f"calendar.{name}", text) for name, text in notes]
    assert shown == [MASK, f"Sam {MASK}", "Flight 4821"]


def test_generated_keys_of_usual_lengths_are_masked():
    random, letters = Random(1), string.ascii_letters + string.digits
    makers = (
        lambda: "".join(random.choices(letters, k=24)),
        lambda: "".join(random.choices(string.ascii_lowercase + string.digits, k=32)),
        lambda: random.randbytes(16).hex(),
        lambda: str(uuid.UUID(bytes=random.randbytes(16))),
        lambda: base64.b64encode(random.randbytes(32)).decode(),
        lambda: base64.urlsafe_b64encode(random.randbytes(32)).decode(),
    )
    keys = [make() for make in makers for _ in range(100)]
    shown = [key for key in keys if max(map(len, Redactor().text(key).split(MASK))) >= 12]
    assert len(shown) <= len(keys) // 100


def test_another_integrations_data_keeps_keys_numbers_and_plain_words():
    kept = {"on": True, "level": 4821, "mode": "heat_cool", "fw": "1.2.3", "at": "2027-01-02T10:00"}
    kept["url"] = "http://cam.local:8088/bin/snap.cgi?cmd=picture&size=2"
    odd = {"a": "hunter22", "b": "pa$$word", "c": "4821", "d": "xKqTwZp"}
    assert redactor().foreign(kept | odd) == kept | dict.fromkeys(odd, MASK)


def test_a_debug_record_loses_what_may_be_a_password_under_any_key():
    shown = redactor().debug_record("Sent {'u': 'sam', 'p': 'Vugupule58', 'mode': 'heat'}")
    assert shown == f"Sent {{'u': 'sam', 'p': '{MASK}', 'mode': 'heat'}}"


DETAILS = {
    "mail sam@example.org or Sam@Example.org": "mail [email 1] or [email 1]",
    "call +31 6 12345678 or (415) 555-0134": "call [phone 1] or [phone 2]",
    "aa:bb:cc:dd:ee:ff is AA-BB-CC-DD-EE-FF at 10.0.0.9": "[mac 1] is [mac 1] at [ip 1]",
    "car WVWZZZ1KZAW123456": "car [vin 1]",
    "at 12 Elm Tree Road, then Dorpsstraat 7a, 1011 AB": "at [address 1], then [address 2]",
    "https://our-house.duckdns.org:8123": "https://[host 1]:8123",
    "joined ssid='Blue Heron'": "joined ssid='[network 1]'",
    "https://maps.example.com/@48.8583,2.2944,15z": "https://maps.example.com/@48.86,2.29,15z",
    "WIFI:T:WPA;S:Heron;;": "WIFI:T:WPA;S:[network 1];;",
    "Backlog SSID1 Heron; Restart 1": "Backlog SSID1 [network 1]; Restart 1",
    "**Wi-Fi:** Heron\n**Password:** ": "**Wi-Fi:** [network 1]\n**Password:** ",
    "{street: Elm, house_number: 9}": "{street: [address 1], house_number: [address 2]}",
    "at 3 rue des Lilas": "at [address 1]",
    "at Berliner Landstraße 5": "at [address 1]",
    "ring 0171 5550134 or 06 12 34 56 78": "ring [phone 1] or [phone 2]",
    "Wifi is Heron, password below": "Wifi is [network 1], password below",
    "The wifi is Heron and the password is": "The wifi is [network 1] and the password is",
    "/update?domains=our-house&ip=": "/update?domains=[host 1]&ip=",
    "mac: A4_CF_12_F4_56_79": "mac: [mac 1]",
    "adres: Kwiatowa 8\naddress: 30775 # sum of": "adres: [address 1]\naddress: 30775 # sum of",
    "ssid: Heron\nstreet: Elm\nband: 5": "ssid: [network 1]\nstreet: [address 1]\nband: 5",
    "tel. 503 118 276, /sms?to=48601734982": "tel. [phone 1], /sms?to=[phone 2]",
    "pesel: '77031408451'": "pesel: '[text 1]'",
    "bei 52,37411 / 4,89301, nicht 21,45678": "bei 52,37 / 4,89, nicht 21,45678",
    "Ring Anna 070-174 06 12": "Ring Anna [phone 1]",
    "peer our-house.ddns.net": "peer [host 1]",
    "parked at 52.37411": "parked at 52.37",
    "next_rising=2027-01-03T07:49:31.123456+00:00": "next_rising=2027-01-03T07:49:00+00:00",
}


def test_personal_details_follow_the_option():
    assert {text: redactor().text(text) for text in DETAILS} == DETAILS
    assert [redactor(share_location=True).text(text) for text in DETAILS] == list(DETAILS)


def test_details_are_known_by_their_keys_in_any_spelling():
    data = {"SSId": "Heron", "adresse": "Im Winkel 4", "site": {"line1": "The Old Mill"}}
    shown = {"SSId": "[network 1]", "adresse": "[address 1]", "site": {"line1": "[address 2]"}}
    assert redactor().data(data | {"line1": "Hello"}) == shown | {"line1": "Hello"}


def test_under_a_thousandth_of_ordinary_lines_is_touched():
    """Home Assistant's own YAML, less the examples, which are made-up credentials and details."""
    files = sorted(Path(homeassistant.__file__).parent.glob("components/[a-h]*/**/*.yaml"))
    lines = touched = 0
    for text in map(Path.read_text, files):
        shown = Redactor().file_text(text, "a.yaml")
        pairs = list(zip(text.split("\n"), shown.split("\n"), strict=True))
        lines += len(pairs)
        touched += sum(was != now and "example:" not in was for was, now in pairs)
    assert lines > 10_000
    assert touched < lines / 1000


def test_a_keypads_sensor_and_a_scene_in_braces_hold_codes():
    names = ("gate_keypad_entry", "gate_keypad_battery_voltage")
    assert [redactor().state(f"sensor.{name}", "2987") for name in names] == [MASK, "2987"]
    marked = "entities: {input_text.wifi_password: «marigold», light.hall: 'on'}"
    assert redactor().file_text(without_brackets(marked), "a.yaml") == masked(marked)


def test_a_runs_word_is_masked_in_any_case():
    redact = redactor().also_masking({"peony": MASK})
    assert redact.text("PEONY or Peony") == f"{MASK} or {MASK}"


def test_a_list_can_be_a_key_or_a_position():
    data = {"key": list(range(16)), "pos": [33.123456, -117.654321], "xy": [0.31271, 0.32902]}
    assert redactor().data(data) == data | {"key": [MASK] * 16, "pos": [33.12, -117.65]}


def test_the_homes_host_is_masked_before_a_port_or_a_path():
    redact = Redactor(Knowledge(details=Phrases({"our.example.org": Detail.HOST})))
    shown = redact.text("https://our.example.org:8443 http://our.example.org/x")
    assert shown == "https://[host 1]:8443 http://[host 1]/x"


def test_a_name_tells_a_code_or_a_password_in_any_language():
    hidden = "input_number.kod_bramy input_number.code_garage sensor.oven_koodi sensor.haslo_wifi"
    kept = "input_number.kod_bledu sensor.kod_pocztowy input_number.code_postal sensor.kodi_cpu"
    shown = [redactor().state(each, "4821") for each in f"{hidden} {kept}".split()]
    assert shown == [MASK] * 4 + ["4821"] * 4
    assert redactor().state("input_text.mdp_invites", "Bienvenue") == MASK
    assert redactor().state("input_text.immeuble", "58B13") == MASK


def test_a_note_or_a_received_message_loses_a_number_that_nothing_explains():
    assert redactor().note("todo.house", "Fiets Lea 7815") == f"Fiets Lea {MASK}"
    assert redactor().state("sensor.last_sms", "OTWORZ 5092") == f"OTWORZ {MASK}"
