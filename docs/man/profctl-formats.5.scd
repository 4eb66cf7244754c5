profctl-formats(5)

# NAME

profctl-formats - files that profctl stores
