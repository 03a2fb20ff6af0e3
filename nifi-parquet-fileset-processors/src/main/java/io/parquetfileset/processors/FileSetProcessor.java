package io.parquetfileset.processors;

import io.parquetfileset.services.Descriptors;
import io.parquetfileset.services.Verification;
import io.parquetfileset.tasks.StopSignal;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.VerifiableProcessor;
import org.jspecify.annotations.Nullable;

/** What all the processors share: failure, stopping, and the Verify button. */
public abstract class FileSetProcessor extends AbstractProcessor implements VerifiableProcessor {
    static final String ACCESS = "Gives access to any file that NiFi's own user, or the chosen credentials, can reach.";
    static final Relationship FAILURE = Descriptors.relationship(
            "failure", "What could not be done, with the cause and the remedy in fileset.error.");

    final StopSignal stopSignal() {
        return () -> !isScheduled();
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return LocationProperties.validate(context);
    }

    /** Sends the FlowFile to failure or, without one, only raises the bulletin. */
    final void fail(ProcessContext context, ProcessSession session, @Nullable FlowFile flowFile, String reason) {
        getLogger().error("{}", reason);
        if (flowFile == null) {
            context.yield();
        } else {
            session.transfer(session.penalize(session.putAttribute(flowFile, Attributes.ERROR, reason)), FAILURE);
        }
    }

    /** Whether this node does the work that no FlowFile asks for. */
    final boolean isInCharge() {
        return !getNodeTypeProvider().isConfiguredForClustering()
                || getNodeTypeProvider().isPrimary();
    }

    @Override
    public final List<ConfigVerificationResult> verify(
            ProcessContext context, ComponentLog log, Map<String, String> attributes) {
        return Verification.of(
                List.of("Find files", "Read schema", "Write"),
                report -> preview(new Settings(context, attributes), report));
    }

    /** Makes real calls, leaves nothing changed, and reports each step's name and finding. */
    abstract void preview(Settings settings, BiConsumer<String, String> report) throws IOException;
}
