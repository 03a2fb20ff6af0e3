package io.parquetfileset.processors;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.tasks.StopSignal;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.PropertyValue;
import org.apache.nifi.processor.DataUnit;
import org.apache.nifi.processor.ProcessContext;

/** A processor's properties, evaluated against one FlowFile's attributes. */
record Settings(ProcessContext context, Map<String, String> attributes, StopSignal stop) {
    /** NiFi knows no default for a property that this processor does not offer. */
    private PropertyValue value(PropertyDescriptor property) {
        PropertyValue value = context.getProperty(property);
        return value.isSet() || property.getDefaultValue() == null
                ? value
                : context.newPropertyValue(property.getDefaultValue());
    }

    boolean isSet(PropertyDescriptor property) {
        return context.getProperty(property).isSet();
    }

    /** Empty where the property is unset. */
    String text(PropertyDescriptor property) {
        PropertyValue value = value(property);
        return requireNonNullElse(
                (property.isExpressionLanguageSupported() ? value.evaluateAttributeExpressions(attributes) : value)
                        .getValue(),
                "");
    }

    boolean flag(PropertyDescriptor property) {
        return value(property).asBoolean();
    }

    long bytes(PropertyDescriptor property) {
        return value(property).asDataSize(DataUnit.B).longValue();
    }

    Duration duration(PropertyDescriptor property) {
        return Duration.ofMillis(value(property).asTimePeriod(TimeUnit.MILLISECONDS));
    }

    long number(PropertyDescriptor property, long otherwise) {
        return isSet(property) ? context.getProperty(property).asLong() : otherwise;
    }

    /** A path or a name, in which no expression may come out empty or climb out of the text around it. */
    String strict(PropertyDescriptor property) {
        return strict(property, value -> value);
    }

    /** As {@link #strict}, with each expression's value passed through {@code quote}. */
    String strict(PropertyDescriptor property, UnaryOperator<String> quote) {
        String raw = requireNonNullElse(value(property).getValue(), "");
        StringBuilder result = new StringBuilder();
        int done = 0;
        for (int start = expressionStart(raw, 0); start >= 0; start = expressionStart(raw, done)) {
            result.append(literal(raw.substring(done, start)));
            done = expressionEnd(raw, start);
            String expression = raw.substring(start, done);
            String value = context.newPropertyValue(expression)
                    .evaluateAttributeExpressions(attributes)
                    .getValue();
            String shown = property.isSensitive() ? "An expression" : expression;
            if (value == null || value.isBlank()) {
                throw new FileSetException("%s in %s came out empty. Give the FlowFile that attribute."
                        .formatted(shown, property.getName()));
            }
            boolean climbs = expression.length() < raw.length()
                    && Arrays.stream(value.split("[/\\\\]", -1))
                            .anyMatch(name -> name.equals("..") || name.equals("."));
            if (climbs || value.matches("/+")) {
                throw new FileSetException(
                        "%s in %s came out as a path that leads to a wider folder. Check that attribute."
                                .formatted(shown, property.getName()));
            }
            result.append(quote.apply(value));
        }
        return result.append(literal(raw.substring(done))).toString();
    }

    boolean isOneExpression(PropertyDescriptor property) {
        String raw = requireNonNullElse(context.getProperty(property).getValue(), "");
        return raw.startsWith("${") && expressionEnd(raw, 0) == raw.length();
    }

    private String literal(String text) {
        return text.contains("$$")
                ? context.newPropertyValue(text)
                        .evaluateAttributeExpressions(attributes)
                        .getValue()
                : text;
    }

    /** An even run of dollar signs before a brace is an escape. */
    private static int expressionStart(String raw, int from) {
        for (int at = raw.indexOf("${", from); at >= 0; at = raw.indexOf("${", at + 1)) {
            int first = at;
            while (first > from && raw.charAt(first - 1) == '$') {
                first--;
            }
            if ((at - first) % 2 == 0) {
                return at;
            }
        }
        return -1;
    }

    private static int expressionEnd(String raw, int start) {
        int depth = 0;
        char quote = 0;
        boolean escaped = false;
        for (int at = start + 1; at < raw.length(); at++) {
            char next = raw.charAt(at);
            if (quote != 0) {
                quote = next == quote && !escaped ? 0 : quote;
                escaped = !escaped && next == '\\';
            } else if (next == '\'' || next == '"') {
                quote = next;
            } else if (next == '{') {
                depth++;
            } else if (next == '}' && --depth == 0) {
                return at + 1;
            }
        }
        return raw.length();
    }
}
