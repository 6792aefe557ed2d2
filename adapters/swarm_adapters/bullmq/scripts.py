"""The Lua scripts that change our own keys, each in one step.

Agents are listed twice: in a set of ids, and in a sorted set of places. A place is the time of creation and then
the id, so places sort by age as text, and a page can start after the place of an agent that has been removed.
"""

_PLACE = """
local function place(json)
  local agent = cjson.decode(json)
  return string.format('%018.6f-%s', agent.createdAt, agent.id)
end
"""

# KEYS: the hash that is marked, an agent that must exist, the ids, the places, a list of runs.
# ARGV: the mark, a run, how many runs to keep, the prefix of agents' keys, then an id and its JSON for each agent.
COMMIT = f"""{_PLACE}
if ARGV[1] ~= '' and (redis.call('EXISTS', KEYS[1], KEYS[2]) < 2 or redis.call('HSETNX', KEYS[1], ARGV[1], 1) == 0) then
  return 0
end
if ARGV[2] ~= '' then
  redis.call('RPUSH', KEYS[5], ARGV[2])
  redis.call('LTRIM', KEYS[5], -ARGV[3], -1)
end
for at = 5, #ARGV, 2 do
  redis.call('HSET', ARGV[4] .. ARGV[at], 'json', ARGV[at + 1])
  redis.call('SADD', KEYS[3], ARGV[at])
  redis.call('ZADD', KEYS[4], 0, place(ARGV[at + 1]))
end
return 1
"""

# KEYS: the agent, its runs, the ids, the places. ARGV: its id.
REMOVE = f"""{_PLACE}
local json = redis.call('HGET', KEYS[1], 'json')
if json then
  redis.call('ZREM', KEYS[4], place(json))
end
redis.call('DEL', KEYS[1], KEYS[2])
return redis.call('SREM', KEYS[3], ARGV[1])
"""

# KEYS: the agent. ARGV: when it was created, which tells it from a later one with its id, and its new JSON.
REPLACE = """
local json = redis.call('HGET', KEYS[1], 'json')
if not json or cjson.decode(json).createdAt ~= tonumber(ARGV[1]) then
  return 0
end
redis.call('HSET', KEYS[1], 'json', ARGV[2])
return 1
"""

# Gives how many workers are alive. Redis's own clock is used, since those of the workers may differ.
# KEYS: the workers, each with the time until which it counts. ARGV: nothing, or a worker and its seconds.
HEARTBEAT = """
local now = tonumber(redis.call('TIME')[1])
if ARGV[1] then
  redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
  redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
end
return redis.call('ZCOUNT', KEYS[1], '(' .. now, '+inf')
"""

# KEYS: the places, then agents.
ADD_PLACES = f"""{_PLACE}
for at = 2, #KEYS do
  local json = redis.call('HGET', KEYS[at], 'json')
  if json then
    redis.call('ZADD', KEYS[1], 0, place(json))
  end
end
"""

# Gives whether a tick may run. The agent names its last tick, which is over once it is recorded, or once BullMQ has
# dropped it or given up on it. A dead worker's tick is delivered again, so no agent is left waiting for ever.
# The tick of a removed agent is let through, because handling it ends the schedule.
# KEYS: the agent, BullMQ's job of this tick.
BEGIN_TICK = """
local function is_over(job)
  return redis.call('EXISTS', job) == 0
    or redis.call('HEXISTS', job, 'recorded') == 1
    or redis.call('HEXISTS', job, 'finishedOn') == 1
end
if redis.call('EXISTS', KEYS[1]) == 0 then
  return 1
end
local last = redis.call('HGET', KEYS[1], 'tick')
if is_over(KEYS[2]) or (last and last ~= KEYS[2] and not is_over(last)) then
  return 0
end
redis.call('HSET', KEYS[1], 'tick', KEYS[2])
return 1
"""
