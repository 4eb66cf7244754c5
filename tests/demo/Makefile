CFLAGS = -O2

seek: main.o parse.o match.o
	$(CC) $(CFLAGS) -o $@ $^

main.o parse.o match.o: pattern.h
