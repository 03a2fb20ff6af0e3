package io.parquetfileset.baseline;

import java.io.IOException;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.MalformedRecordException;

/** What the two stand-ins share. */
public abstract class BaselineProcessor extends AbstractProcessor {
    static final Relationship SUCCESS =
            new Relationship.Builder().name("success").build();
    static final PropertyDescriptor FILE = new PropertyDescriptor.Builder()
            .name("File")
            .required(true)
            .expressionLanguageSupported(ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
            .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
            .build();

    final Configuration configuration = new Configuration();

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(SUCCESS);
    }

    abstract FlowFile process(
            ProcessContext context, ProcessSession session, FlowFile flowFile, org.apache.hadoop.fs.Path file)
            throws IOException, SchemaNotFoundException, MalformedRecordException;

    @Override
    public void onTrigger(ProcessContext context, ProcessSession session) {
        FlowFile flowFile = session.get();
        if (flowFile == null) {
            return;
        }
        try {
            session.transfer(
                    process(
                            context,
                            session,
                            flowFile,
                            new org.apache.hadoop.fs.Path(context.getProperty(FILE)
                                    .evaluateAttributeExpressions(flowFile)
                                    .getValue())),
                    SUCCESS);
        } catch (IOException | SchemaNotFoundException | MalformedRecordException e) {
            throw new ProcessException(e);
        }
    }
}
