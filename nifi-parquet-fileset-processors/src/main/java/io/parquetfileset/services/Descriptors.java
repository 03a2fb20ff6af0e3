package io.parquetfileset.services;

import io.parquetfileset.schema.FileSetException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.Validator;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.util.StandardValidators;

/** Short ways to begin a property, and to check one with the code that will use it. */
public final class Descriptors {
    private Descriptors() {}

    public static PropertyDescriptor.Builder optional(String name, String description) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .displayName(name)
                .description(description)
                .addValidator(StandardValidators.NON_BLANK_VALIDATOR);
    }

    public static PropertyDescriptor.Builder withDefault(String name, String value, String description) {
        return optional(name, description).required(true).defaultValue(value);
    }

    public static PropertyDescriptor.Builder expression(String name, String description) {
        return optional(name, description).expressionLanguageSupported(ExpressionLanguageScope.FLOWFILE_ATTRIBUTES);
    }

    public static PropertyDescriptor.Builder choice(
            String name, String description, String defaultValue, String... others) {
        return withDefault(name, defaultValue, description)
                .allowableValues(Stream.concat(Stream.of(defaultValue), Arrays.stream(others))
                        .toArray(String[]::new));
    }

    public static PropertyDescriptor.Builder flag(String name, boolean value, String description) {
        return withDefault(name, Boolean.toString(value), description).allowableValues("true", "false");
    }

    public static PropertyDescriptor.Builder size(String name, String value, String description) {
        return withDefault(name, value, description)
                .addValidator(StandardValidators.createDataSizeBoundsValidator(1, Long.MAX_VALUE));
    }

    public static Relationship relationship(String name, String description) {
        return new Relationship.Builder().name(name).description(description).build();
    }

    /** Valid if {@code parser} takes the text. An expression is judged when it is evaluated. */
    public static Validator parsedBy(Consumer<String> parser) {
        return (subject, input, context) -> input == null
                        || (context.isExpressionLanguageSupported(subject)
                                && context.isExpressionLanguagePresent(input))
                ? new ValidationResult.Builder().subject(subject).valid(true).build()
                : check(subject, () -> parser.accept(input));
    }

    public static ValidationResult check(String subject, Runnable parse) {
        try {
            parse.run();
            return new ValidationResult.Builder().subject(subject).valid(true).build();
        } catch (FileSetException | IllegalArgumentException | DateTimeException e) {
            return invalid(subject, FileSetException.explain(e));
        }
    }

    public static ValidationResult invalid(String subject, String explanation) {
        return new ValidationResult.Builder()
                .subject(subject)
                .valid(false)
                .explanation(explanation)
                .build();
    }

    @SafeVarargs
    public static List<PropertyDescriptor> concat(List<PropertyDescriptor>... lists) {
        List<PropertyDescriptor> all = new ArrayList<>();
        for (List<PropertyDescriptor> list : lists) {
            all.addAll(list);
        }
        return List.copyOf(all);
    }
}
