blueprint:
  name: Refresh the AI context snapshot
  description: >-
    Writes the Read-only MCP snapshot every day, and shortly after automations, scripts, scenes or
    helpers are reloaded or a dashboard is saved.
  domain: automation
  homeassistant:
    min_version: 2026.10.0
  input:
    daily_at:
      name: Time of day
      default: "04:30:00"
      selector:
        time:
    profile:
      name: Profile
      default: agent
      selector:
        select:
          options: [agent, compact, full]
    settle:
      name: Wait after a change
      description: Several edits in a row then cause one snapshot.
      default:
        seconds: 30
      selector:
        duration:

mode: restart
triggers:
  - trigger: time
    at: !input daily_at
  # The UI's editors reload too. Not every integration announces a reload, but each is a call.
  - trigger: event
    event_type: call_service
    event_data:
      service: reload
  - trigger: event
    event_type: lovelace_updated
actions:
  - delay: !input settle
  - action: ha_mcp_readonly.generate_context
    data:
      profile: !input profile
