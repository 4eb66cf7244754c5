profctl.conf(5)

# NAME

profctl.conf - settings of profctl
