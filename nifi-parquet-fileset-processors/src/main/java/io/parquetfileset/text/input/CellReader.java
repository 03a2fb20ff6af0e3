package io.parquetfileset.text.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Fitting;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Texts;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.Json;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Makes vectors of a block's cells. A value that plainly fits goes in by {@link PlainValues}; any other is left to {@link Fitting},
 * which decides for all inputs alike. Not thread-safe.
 */
final class CellReader {
    private static final Pattern SPACE_BETWEEN_TOKENS = Pattern.compile("(\"(?:[^\"\\\\]++|\\\\.)*+\")|\\s+");

    private final byte[] bytes;
    private final boolean surveyed;
    private final PlainValues plain;
    private final Fitting fitting;
    private final NumberScanner number = new NumberScanner();
    private final MomentScanner moment = new MomentScanner();

    /** The first fault of each row that has one. */
    final Map<Integer, UnfitException> unfit = new TreeMap<>();

    /** Unless all of the text was {@code surveyed}, a cell that would have changed the plan is {@link Misjudged}. */
    CellReader(byte[] bytes, boolean surveyed, ZoneId zone) {
        this.bytes = bytes;
        this.surveyed = surveyed;
        plain = new PlainValues(bytes, zone);
        fitting = new Fitting(zone);
    }

    void requireSurveyed() {
        if (!surveyed) {
            throw new Misjudged();
        }
    }

    void refuse(ColumnPlan plan, int row, UnfitException reason) {
        unfit.putIfAbsent(row, plan.path().isEmpty() ? reason : reason.in(plan.path()));
    }

    /** {@code rowOf} has the row that each token belongs to. */
    Vector read(ColumnPlan.Scalar plan, long[] tokens, int[] rowOf) {
        ColumnType type = plan.type();
        if (outgrows(plan, tokens)) {
            requireSurveyed();
        }
        if (type instanceof NullType) {
            return Vector.nulls(type, tokens.length);
        }
        int count = 0;
        for (long token : tokens) {
            count += token == Token.NULL ? 0 : 1;
        }
        if (count == tokens.length) {
            return values(plan, tokens, index -> rowOf[index]);
        }
        // Nulls are set aside without a branch, so that few values among many of them cost little.
        int[] places = new int[count + 1];
        for (int i = 0, next = 0; i < tokens.length; i++) {
            places[next] = i;
            next += tokens[i] == Token.NULL ? 0 : 1;
        }
        long[] present = new long[count];
        Arrays.setAll(present, index -> tokens[places[index]]);
        Vector values = values(plan, present, index -> rowOf[places[index]]);
        int[] positions = new int[tokens.length];
        Arrays.fill(positions, Vector.NULL);
        for (int index = 0; index < count; index++) {
            positions[places[index]] = values.position(index);
        }
        return new Vector(values.values(), positions, tokens.length);
    }

    /** Whether a column that had shown no value has one here. */
    private boolean outgrows(ColumnPlan.Scalar plan, long[] tokens) {
        if (plan.type() instanceof NullType) {
            return plan.basis() != ColumnPlan.Basis.IGNORED
                    && Arrays.stream(tokens).anyMatch(token -> token != Token.NULL);
        }
        return plan.basis() == ColumnPlan.Basis.BLANKS && !Arrays.stream(tokens).allMatch(this::isNothing);
    }

    /** Of tokens that are not null, though a blank or unfit one gives a null. */
    private Vector values(ColumnPlan.Scalar plan, long[] tokens, IntUnaryOperator rowOf) {
        if (plan.type() instanceof TextType text) {
            return new Vector(text.kind().equals("JSON") ? jsonTexts(tokens) : texts(tokens));
        }
        Vector vector = Vector.empty(plan.type(), tokens.length);
        int done = 0;
        while (done < tokens.length) {
            done = vector.values() instanceof Longs longs && plan.format() == null
                    ? plain.add(plan, tokens, done, vector, longs)
                    : done;
            if (done < tokens.length) {
                addOther(plan, tokens[done], vector, rowOf.applyAsInt(done));
                done++;
            }
        }
        return vector;
    }

    private boolean isNothing(long token) {
        return Token.kind(token) == Token.QUOTED_NULL || Token.isBlank(bytes, token);
    }

    private Bytes texts(long[] tokens) {
        int size = 0;
        for (long token : tokens) {
            size += Token.length(token);
        }
        Bytes texts = new Bytes(tokens.length, size);
        for (long token : tokens) {
            if (Token.kind(token) == Token.END) {
                texts.add(asJson(token));
            } else {
                texts.addPadded(bytes, Token.start(token), Token.length(token));
            }
        }
        return texts;
    }

    private Bytes jsonTexts(long[] tokens) {
        Bytes texts = new Bytes(tokens.length, 0);
        Arrays.stream(tokens).forEach(token -> texts.add(asJson(token)));
        return texts;
    }

    /** A string in its quotes, and an object or an array on one line. */
    private byte[] asJson(long token) {
        String text = Token.text(bytes, token);
        boolean spread = Token.kind(token) == Token.END && text.indexOf('\n') >= 0;
        return (Token.kind(token) == Token.STRING
                        ? Json.write(text)
                        : spread ? SPACE_BETWEEN_TOKENS.matcher(text).replaceAll("$1") : text)
                .getBytes(UTF_8);
    }

    private void addOther(ColumnPlan.Scalar plan, long token, Vector vector, int row) {
        int size = vector.size();
        boolean inferred = plan.basis() == ColumnPlan.Basis.INFERRED;
        try {
            Object value = isNothing(token) ? null : value(plan, token);
            if (inferred && !surveyed && !Survey.allows(plan.type(), token, value, number)) {
                throw new Misjudged();
            }
            fitting.add(plan.type(), vector, value);
        } catch (UnfitException e) {
            if (inferred) {
                requireSurveyed();
            }
            vector.truncate(size);
            vector.addNull();
            boolean finer = plan.type() instanceof TimestampType && inferred && moment.nanos != 0;
            refuse(plan, row, finer ? new UnfitException(e.getMessage() + "; set Timestamp Unit to NANOS") : e);
        }
    }

    /** The cell as {@link Fitting} takes it. */
    private Object value(ColumnPlan.Scalar plan, long token) {
        ColumnType type = plan.type();
        if (plan.format() != null) {
            return plan.format().read(Token.text(bytes, token));
        }
        Object value = ColumnType.isNumeric(type)
                ? asNumber(plan, token)
                : type instanceof DateType || type instanceof TimestampType ? asMoment(plan, token) : null;
        if (value != null) {
            return value;
        }
        String text = Token.text(bytes, token).strip();
        try {
            return ColumnType.isNested(type)
                    ? Json.values(text)
                    : type instanceof BinaryType ? Base64.getDecoder().decode(text) : text;
        } catch (JsonProcessingException | IllegalArgumentException e) {
            throw UnfitException.because(
                    text,
                    type instanceof BinaryType ? "is not Base64" : "is not JSON, as a cell of " + type + " must be");
        }
    }

    private Object asNumber(ColumnPlan.Scalar plan, long token) {
        boolean json = Token.kind(token) == Token.NUMBER;
        char mark = json || plan.mark() == 0 ? '.' : plan.mark();
        boolean scanned = number.scan(bytes, token, mark);
        if (scanned && !(number.label && plan.basis() != ColumnPlan.Basis.DECLARED_NUMBER)) {
            if (!json && plan.mark() == 0 && number.marked) {
                requireSurveyed();
            }
            return number.toObject();
        }
        String text = Token.text(bytes, token).strip();
        if (Texts.special(text) instanceof Double special) {
            return special;
        }
        if (!scanned && number.scan(bytes, token, mark == '.' ? ',' : '.')) {
            requireSurveyed();
            throw UnfitException.because(text, "is no number where the Decimal Mark is [" + mark + "]");
        }
        throw UnfitException.of(text, plan.type());
    }

    private @Nullable Object asMoment(ColumnPlan.Scalar plan, long token) {
        if (!moment.scan(bytes, token)) {
            return null;
        }
        boolean dayFirst = plan.dayFirst() != null ? plan.dayFirst() : moment.isDay(true);
        if (moment.dependsOnOrder && (plan.dayFirst() == null || !moment.isDay(dayFirst))) {
            requireSurveyed();
        }
        if (moment.shortYear || !moment.isDay(dayFirst) || (plan.dayFirst() == null && moment.isAmbiguous())) {
            throw UnfitException.because(
                    Token.text(bytes, token), "is no date, or could be several; give its pattern in Column Types");
        }
        return moment.toObject(dayFirst);
    }
}
