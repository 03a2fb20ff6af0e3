package io.parquetfileset.services;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.schema.FileSetException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.Validator;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processor.DataUnit;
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

    public static AllowableValue value(String value, String description) {
        return new AllowableValue(value, value, description);
    }

    /** The first is the default. */
    public static PropertyDescriptor.Builder choice(String name, String description, AllowableValue... values) {
        return withDefault(name, values[0].getValue(), description).allowableValues(values);
    }

    public static PropertyDescriptor.Builder flag(
            String name, boolean value, String description, String ifTrue, String ifFalse) {
        return withDefault(name, Boolean.toString(value), description)
                .allowableValues(value("true", ifTrue), value("false", ifFalse));
    }

    /** The same property, for a component on which it means something else. */
    public static PropertyDescriptor describedAs(PropertyDescriptor property, String description) {
        return new PropertyDescriptor.Builder()
                .fromPropertyDescriptor(property)
                .description(description)
                .build();
    }

    /** Of a property without expressions: its default if the component does not offer it, and else empty if it is unset. */
    static String text(PropertyContext context, PropertyDescriptor property) {
        return requireNonNullElse(
                        context.getProperty(property).getValue(), requireNonNullElse(property.getDefaultValue(), ""))
                .strip();
    }

    static boolean isOn(PropertyContext context, PropertyDescriptor property) {
        return Boolean.parseBoolean(text(context, property));
    }

    static long bytes(PropertyContext context, PropertyDescriptor property) {
        return DataUnit.parseDataSize(text(context, property), DataUnit.B).longValue();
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
