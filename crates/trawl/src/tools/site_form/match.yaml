# It reads no documents: its input is what a visitor typed into the portal's form.
tool: site-form
