package io.parquetfileset.processors;

import io.parquetfileset.scan.FilterCheck;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.table.Lister;
import io.parquetfileset.table.Listing;
import io.parquetfileset.table.Selection;
import java.io.IOException;
import java.util.Collection;
import java.util.function.BiConsumer;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.Restricted;
import org.apache.nifi.annotation.behavior.Restriction;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.RequiredPermission;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.jspecify.annotations.Nullable;

/** A processor that selects files with the reader's properties. */
@Restricted(
        restrictions =
                @Restriction(
                        requiredPermission = RequiredPermission.READ_FILESYSTEM,
                        explanation = FileSetProcessor.ACCESS))
@DynamicProperty(
        name = "A name that Row Filter uses as :name",
        value = "Its value",
        description = "The value is only ever a value, never filter text.",
        expressionLanguageScope = ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
public abstract class SelectingProcessor extends FileSetProcessor {
    private volatile @Nullable SeenColumns seen;

    @Override
    protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(String name) {
        return ReadProperties.filterValue(name);
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return ReadProperties.validate(context, seen);
    }

    @Override
    final void preview(Settings settings, BiConsumer<String, String> report) throws IOException {
        seen = null;
        checkSettings(settings);
        seen = previewFiles(settings, report) instanceof StructType columns
                ? SeenColumns.of(settings.context(), columns)
                : null;
    }

    /** Fails for settings that a run would refuse before it looks at any file. */
    void checkSettings(Settings settings) {}

    /** As {@link Preview#run}. */
    @Nullable
    StructType previewFiles(Settings settings, BiConsumer<String, String> report) throws IOException {
        return Preview.run(settings, report);
    }

    /** The files may change while the processor runs. */
    @OnScheduled
    public final void forgetColumns() {
        seen = null;
    }

    final Listing list(Selection selection, Query query) throws IOException {
        Listing listing = Lister.list(selection, query.files(), stopSignal());
        if (listing.warning() instanceof String warning) {
            getLogger().warn("{}", warning);
        }
        if (listing.files().isEmpty()) {
            FilterCheck.requireBindable(selection, listing, query, stopSignal());
        }
        return listing;
    }
}
