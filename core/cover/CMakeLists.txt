# The companion program behind `foliot cover`.
