-- Sets KEYS[1] to ARGV[1], the name of this generation. Values of layout 1 name no generation, so the
-- first call ever stores theirs in KEYS[2]: this one if ARGV[2] is 1, and else none. Returns whether
-- scripts may run INFO.
-- The DEL comes first, because a full Redis refuses only a script's first write, and never a DEL.
redis.call('DEL', KEYS[1])
redis.call('SET', KEYS[1], ARGV[1])
redis.call('SET', KEYS[2], ARGV[2] == '1' and ARGV[1] or 'none', 'NX')
return info('memory') ~= ''
