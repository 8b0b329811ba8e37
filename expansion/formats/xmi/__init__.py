"""This package handles UIMA CAS XMI with DKPro Core's types, as INCEpTION and WebAnno use it."""
