package io.parquetfileset.schema;
/** The resolution of a time or timestamp, coarsest first. */
public enum Resolution {
    MILLIS(1_000),
    MICROS(1_000_000),
    NANOS(1_000_000_000),
    /** Nanoseconds over any range of years, which Parquet can store only as INT96. */
    INT96(1_000_000_000);

    private final long perSecond;

    Resolution(long perSecond) {
        this.perSecond = perSecond;
    }

    public long perSecond() {
        return perSecond;
    }

    public long nanos() {
        return 1_000_000_000 / perSecond;
    }
}
