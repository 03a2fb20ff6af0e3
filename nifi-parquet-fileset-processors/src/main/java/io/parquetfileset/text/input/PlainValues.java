package io.parquetfileset.text.input;

import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.ColumnType.BoolType;
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import java.time.ZoneId;
import java.time.ZoneOffset;

/**
 * Adds numbers, dates and booleans that plainly fit their column, without making objects. Each type has a loop of its
 * own, since these are the hottest of a write from text. Not thread-safe.
 */
final class PlainValues {
    /** From 1970, as far as a long of nanoseconds surely reaches. */
    private static final long NANOS_SECONDS = 9_000_000_000L;

    private final byte[] bytes;
    private final boolean utc;
    private final NumberScanner number = new NumberScanner();
    private final MomentScanner moment = new MomentScanner();

    PlainValues(byte[] bytes, ZoneId zone) {
        this.bytes = bytes;
        utc = zone.normalized().equals(ZoneOffset.UTC);
    }

    /** Adds tokens for as long as they plainly fit, and returns the index of the first that does not. */
    int add(ColumnPlan.Scalar plan, long[] tokens, int from, Vector vector, Longs longs) {
        return switch (plan.type()) {
            case IntType type when type.signed() -> addIntegers(plan, 64 - type.bits(), tokens, from, vector, longs);
            case FloatType type when type.bits() == 64 -> addDoubles(plan, tokens, from, vector, longs);
            case DecimalType type -> addDecimals(plan, type, tokens, from, vector, longs);
            case DateType unused -> addDates(plan, tokens, from, vector, longs);
            case TimestampType type -> addTimestamps(plan, type, tokens, from, vector, longs);
            case BoolType unused -> addBooleans(tokens, from, vector, longs);
            default -> from;
        };
    }

    private boolean isPlainNumber(ColumnPlan.Scalar plan, long token) {
        boolean json = Token.kind(token) == Token.NUMBER;
        return (json || Token.kind(token) == Token.CELL)
                && number.scan(bytes, token, json || plan.mark() == 0 ? '.' : plan.mark())
                && !number.label
                && (json || plan.mark() != 0 || !number.marked);
    }

    private int addIntegers(
            ColumnPlan.Scalar plan, int spareBits, long[] tokens, int from, Vector vector, Longs longs) {
        for (int i = from; i < tokens.length; i++) {
            if (!isPlainNumber(plan, tokens[i]) || !number.isLong()) {
                return i;
            }
            long value = number.unscaled(0);
            if (value << spareBits >> spareBits != value) {
                return i;
            }
            longs.add(value);
            vector.addRow();
        }
        return tokens.length;
    }

    private int addDoubles(ColumnPlan.Scalar plan, long[] tokens, int from, Vector vector, Longs longs) {
        for (int i = from; i < tokens.length; i++) {
            double value = isPlainNumber(plan, tokens[i]) ? number.toDouble() : Double.NaN;
            if (Double.isNaN(value)) {
                return i;
            }
            longs.add(Double.doubleToRawLongBits(value));
            vector.addRow();
        }
        return tokens.length;
    }

    private int addDecimals(
            ColumnPlan.Scalar plan, DecimalType type, long[] tokens, int from, Vector vector, Longs longs) {
        for (int i = from; i < tokens.length; i++) {
            if (!isPlainNumber(plan, tokens[i]) || !number.hasUnscaled(type.precision(), type.scale())) {
                return i;
            }
            longs.add(number.unscaled(type.scale()));
            vector.addRow();
        }
        return tokens.length;
    }

    private boolean isPlainMoment(ColumnPlan.Scalar plan, long token) {
        return Token.kind(token) <= Token.STRING
                && moment.scan(bytes, token)
                && !moment.shortYear
                && (!moment.dependsOnOrder || plan.dayFirst() != null)
                && moment.isDay(Boolean.TRUE.equals(plan.dayFirst()));
    }

    private int addDates(ColumnPlan.Scalar plan, long[] tokens, int from, Vector vector, Longs longs) {
        boolean dayFirst = Boolean.TRUE.equals(plan.dayFirst());
        for (int i = from; i < tokens.length; i++) {
            if (!isPlainMoment(plan, tokens[i]) || moment.hasTime) {
                return i;
            }
            longs.add(moment.epochDay(dayFirst));
            vector.addRow();
        }
        return tokens.length;
    }

    private int addTimestamps(
            ColumnPlan.Scalar plan, TimestampType type, long[] tokens, int from, Vector vector, Longs longs) {
        boolean dayFirst = Boolean.TRUE.equals(plan.dayFirst());
        boolean eitherKind = utc && plan.basis() != ColumnPlan.Basis.INFERRED;
        int unitNanos = (int) type.unit().nanos();
        for (int i = from; i < tokens.length; i++) {
            if (!isPlainMoment(plan, tokens[i]) || (moment.hasOffset != type.instant() && !eitherKind)) {
                return i;
            }
            long second = moment.epochSecond(dayFirst);
            int fraction = moment.nanos / unitNanos;
            if (fraction * unitNanos != moment.nanos || (unitNanos == 1 && Math.abs(second) > NANOS_SECONDS)) {
                return i;
            }
            longs.add(second * type.unit().perSecond() + fraction);
            vector.addRow();
        }
        return tokens.length;
    }

    private int addBooleans(long[] tokens, int from, Vector vector, Longs longs) {
        for (int i = from; i < tokens.length; i++) {
            if (!Token.isBoolean(bytes, tokens[i])) {
                return i;
            }
            longs.add(Token.length(tokens[i]) == 4 ? 1 : 0);
            vector.addRow();
        }
        return tokens.length;
    }
}
