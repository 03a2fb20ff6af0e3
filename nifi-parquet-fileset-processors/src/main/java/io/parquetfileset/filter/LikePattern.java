package io.parquetfileset.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.schema.FileSetException;
import java.util.Arrays;
import java.util.stream.IntStream;

/** SQL's LIKE and ILIKE on UTF-8 bytes, without the backtracking of a regular expression. */
final class LikePattern {
    private static final int ANY_RUN = -1000;
    private static final int ANY_ONE = -1001;
    private final int[] steps;
    private final boolean ignoresCase;

    /** {@code escape} is a code point, or -1. */
    LikePattern(String pattern, int escape, boolean ignoresCase) {
        this.ignoresCase = ignoresCase;
        IntStream.Builder parsed = IntStream.builder();
        boolean escaped = false;
        for (int character : pattern.codePoints().toArray()) {
            if (!escaped && character == escape) {
                escaped = true;
                continue;
            }
            if (!escaped && (character == '%' || character == '_')) {
                parsed.add(character == '%' ? ANY_RUN : ANY_ONE);
            } else {
                for (byte each : Character.toString(ignoresCase ? Character.toLowerCase(character) : character)
                        .getBytes(UTF_8)) {
                    parsed.add(each);
                }
            }
            escaped = false;
        }
        if (escaped) {
            throw new FileSetException("The LIKE pattern [%s] ends in its escape character.".formatted(pattern));
        }
        steps = parsed.build().toArray();
    }

    /** The bytes that every match starts with. */
    byte[] prefix() {
        ByteSink prefix = new ByteSink(steps.length);
        Arrays.stream(steps)
                .takeWhile(step -> !ignoresCase && step != ANY_RUN && step != ANY_ONE)
                .forEach(prefix::put);
        return prefix.toArray();
    }

    boolean matches(byte[] text, int start, int end) {
        if (!ignoresCase) {
            return matchesExactly(text, start, end);
        }
        byte[] lower = Arrays.copyOfRange(text, start, end);
        for (int at = 0; at < lower.length; at++) {
            if (lower[at] < 0) {
                int[] characters = new String(lower, UTF_8)
                        .codePoints()
                        .map(Character::toLowerCase)
                        .toArray();
                lower = new String(characters, 0, characters.length).getBytes(UTF_8);
                break;
            }
            lower[at] = (byte) Character.toLowerCase(lower[at]);
        }
        return matchesExactly(lower, 0, lower.length);
    }

    private boolean matchesExactly(byte[] text, int start, int end) {
        int step = 0;
        int at = start;
        int retryStep = -1;
        int retryAt = start;
        while (at < end) {
            if (step < steps.length && steps[step] == ANY_RUN) {
                retryStep = ++step;
                retryAt = at;
            } else if (step < steps.length && (steps[step] == ANY_ONE || steps[step] == text[at])) {
                at = steps[step++] == ANY_ONE ? nextCharacter(text, at, end) : at + 1;
            } else if (retryStep >= 0) {
                step = retryStep;
                retryAt = nextCharacter(text, retryAt, end);
                at = retryAt;
            } else {
                return false;
            }
        }
        while (step < steps.length && steps[step] == ANY_RUN) {
            step++;
        }
        return step == steps.length;
    }

    private static int nextCharacter(byte[] text, int at, int end) {
        int next = at + 1;
        while (next < end && (text[next] & 0xC0) == 0x80) {
            next++;
        }
        return next;
    }
}
