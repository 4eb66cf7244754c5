/* The catcher for 32-bit x86 programs: it only keeps their loader from complaining. */
unsigned la_version(unsigned version);

unsigned la_version(unsigned version)
{
    (void)version;
    return 0;
}
