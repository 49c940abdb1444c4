"""Turns a request into calls to tools that have no grammar of their own.

``semantics`` gives a message's clauses and their forces. The tools are read once, by ``slots``,
``tool_profile`` and ``tool_index``. A request then passes through these stages:

- Values: ``message_analysis``, ``candidates``, ``plain_values``, ``anaphora``
- Slots: ``tool_view``, ``cues``, ``slot_values``, ``choices``, ``slot_filling``, ``repeats``
- The tool that is named: ``relevance``, ``scoring``, ``hypotheses``, ``intent_ranking``
- Or one that is likely: ``example_matching``, ``implied_intents``, ``implicature``
- Run, propose or refuse: ``speech_acts``, ``restrictions``, ``commands``, ``certainty``
- Steps: ``chaining``, ``composition``, ``interpreter``, ``call_plan``
- What waits, and replies to it: ``dialogue_state``, ``follow_ups``, ``reply_parsing``
- One turn: ``dialogue_policy``, ``gaps``, ``conditions``, ``execution``, ``responses``

The provider uses only ``bidding``, and other packages only ``summaries``.
"""
