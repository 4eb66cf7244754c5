profctl(1)

# NAME

profctl - profile-guided build orchestration
