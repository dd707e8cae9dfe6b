"""What Khronos's registry does not say about a function, by patterns for its name.

A pattern must match the whole name, less its `gl` and its vendor's suffix; GLX's and EGL's names
keep their prefixes. In each list the first match wins. The words are those of api/opengl_calls.h.
"""

CONTAINERS = {
    "Textures": "TEXTURE", "Buffers": "GL_BUFFER", "Renderbuffers": "RENDERBUFFER",
    "Framebuffers": "FRAMEBUFFER", "VertexArrays": "VERTEX_ARRAY", "Samplers": "GL_SAMPLER",
    "(Occlusion)?Queries": "QUERY", "ProgramPipelines": "PIPELINE",
    "TransformFeedbacks": "FEEDBACK",
}

DRAWS = (r"(Multi(Mode)?)?Draw(Range)?(Arrays|Elements|ElementArray|TransformFeedback|MeshTasks).*"
         r"|DrawPixels|Bitmap|Rect[dfis]v?|EvalMesh[12]|CallLists?|DrawTex[fisx]v?")
CLEARS = r"Clear|Clear(Buffer|NamedFramebuffer)(iv|uiv|fv|fi)"
DISPATCHES = r"DispatchCompute.*"
BLITS = r"Blit(Named)?Framebuffer"
SWAPS = r"glXSwapBuffers(Msc)?|eglSwapBuffers.*|eglPostSubBuffer|FrameTerminator"

KINDS = [
    (DRAWS + "|Begin|End", "DRAW"),
    (CLEARS, "CLEAR"),
    (DISPATCHES, "DISPATCH"),
    (SWAPS, "SWAP"),
    (r"(glX|egl).*", "WINDOW"),
    (r"(Push|Pop)(DebugGroup|GroupMarker)|DebugMessage.*|.*Label.*|.*(Event|String)Marker",
     "DEBUG"),
    (r"(Get(Compressed)?|Getn(Compressed)?)Tex(ture)?(Sub)?Image|Get(Named)?BufferSubData",
     "TRANSFER"),
    (r"(Get|Is|Are|Check).*", "GET"),
    (r"Finish|Flush|.*Sync|.*Fence|.*Barrier.*", "SYNC"),
    (r"(Program)?Uniform(Matrix|Handle)?[1-4u].*|Program(Env|Local)Parameter.*", "UNIFORM"),
    (r"(Vertex|VertexAttrib[IL]?|(Secondary)?Color|Normal|(Multi)?TexCoord)P?[1-4].*"
     r"|(FogCoord|Index)(d|f|i|s|ub)v?|EdgeFlagv?|ArrayElement|Eval(Coord|Point).*", "VERTEX"),
    (r"(Load|Mult)(Transpose)?Matrix.|LoadIdentity|(Push|Pop)Matrix|(Rotate|Scale|Translate)."
     r"|(Ortho|Frustum).?", "MATRIX"),
    (BLITS + r"|.*Tex(ture)?(Sub)?Image.*|.*Buffer(Sub)?Data|.*Storage.*|Readn?Pixels|Copy.*"
     r"|(Map|Unmap|FlushMapped).*Buffer.*|Generate.*Mipmap", "TRANSFER"),
    (r"(Compile|Attach|Detach|Specialize)(Shader|Object)|Shader(Source|Binary)|ProgramBinary"
     r"|(Link|Validate)Program|Bind(Attrib|FragData)Location.*", "SHADER"),
    (r"(Gen|Create|Delete)[A-Z].*|(New|End)List", "OBJECT"),
    (r"(Begin|End).*|QueryCounter|Invalidate.*|Discard.*", "OTHER"),
    (r".*", "STATE"),
]

# The duty, and the kind of object that it is about.
DUTIES = [
    (r"(glX|egl)GetProcAddress", "LOOK_UP", "NONE"),
    (r"glXCreate(New)?Context(Attribs|WithConfig)?|eglCreateContext", "CREATE_CONTEXT", "NONE"),
    (r"glXMake(Context)?Current(Read)?|eglMakeCurrent|eglReleaseThread", "MAKE_CURRENT", "NONE"),
    (r"(glX|egl)DestroyContext|eglTerminate", "DESTROY_CONTEXT", "NONE"),
    (SWAPS, "SWAP", "NONE"),
    (r"Finish", "FINISH", "NONE"),
    (r"Flush", "FLUSH", "NONE"),
    (r"CallLists?", "CALL_LIST", "NONE"),
    ("|".join([DRAWS, CLEARS, DISPATCHES, BLITS]), "WORK", "NONE"),
    (r"Begin", "BEGIN", "NONE"),
    (r"End", "END", "NONE"),
    (r"NewList", "NEW_LIST", "NONE"),
    (r"EndList", "END_LIST", "NONE"),
    (r"Push(DebugGroup|GroupMarker)", "PUSH_GROUP", "NONE"),
    (r"Pop(DebugGroup|GroupMarker)", "POP_GROUP", "NONE"),
    *[(f"(Gen|Create){plural}", "CREATE", kind) for plural, kind in CONTAINERS.items()],
    *[(f"Delete{plural}", "DELETE", kind) for plural, kind in CONTAINERS.items()],
    (r"CreateShader(Object)?", "CREATE", "SHADER"),
    (r"CreateProgram(Object)?|CreateShaderProgramv?", "CREATE", "GL_PROGRAM"),
    (r"Delete(Shader|Program|Object)", "DELETE", "SHADER"),
    (r"(Compressed|Copy)?Tex(Image|Storage)[123]D(Multisample)?|TextureStorage[123]D(Multisample)?"
     r"|Generate(Texture)?Mipmap|EGLImageTargetTexture2D", "STORE", "TEXTURE"),
    (r"(Named)?Buffer(Data|Storage)", "STORE", "GL_BUFFER"),
    (r"(Named)?RenderbufferStorage(Multisample)?", "STORE", "RENDERBUFFER"),
    (r"CompileShader", "COMPILE", "SHADER"),
    (r"LinkProgram", "LINK", "GL_PROGRAM"),
    (r"ObjectLabel|LabelObject", "LABEL", "NONE"),
    (r"GetObjectLabel", "GET_LABEL", "NONE"),
    (r"GetQuery(Indexed)?iv", "GET_QUERY", "NONE"),
    (r"GetError", "GET_ERROR", "NONE"),
]

COUNTS_A_VERTEX = r"VertexP?[234].*|ArrayElement|Eval(Coord|Point).*"
TAKES_A_QUERY = (r"Begin(Occlusion)?Query(Indexed)?|QueryCounter|Is(Occlusion)?Query"
                 r"|GetQuery(Buffer)?Object.*|GetOcclusionQuery.*|BeginConditionalRender")

# For finding redundant changes. Each line is a piece of state that only these functions change:
# those that set it whole, those that set the part that their first argument names, and those that
# change it in ways that are not followed. The first five are named in api/opengl_calls.h.
STATES = [
    (r"ActiveTexture", "", ""),
    ("", r"BindTexture", r"BindTextures|BindTextureUnit|BindMultiTexture|DeleteTextures"),
    ("", r"Enable|Disable", r"(Enable|Disable)(i|Indexed)"),
    ("", r"BindBuffer", r"BindBuffers?(Base|Range|Offset)|DeleteBuffers|BindTransformFeedback"
     r"|VertexArrayElementBuffer"),
    (r"BindVertexArray", "", r"DeleteVertexArrays"),
    ("", r"BindSampler", r"BindSamplers|DeleteSamplers"),
    ("", r"PixelStore[if]", ""),
    ("", r"Hint", ""),
    (r"UseProgram(Object)?", "", r"LinkProgram|ProgramBinary|DeleteProgram|DeleteObject"),
    (r"BindFramebuffer", "", r"DeleteFramebuffers"),
    (r"BindRenderbuffer", "", r"DeleteRenderbuffers"),
    *[(f"{start}.*", "", "") for start in """
        AlphaFunc BlendColor BlendEquation BlendFunc ClearColor ClearDepth ClearStencil ColorMask
        CullFace DepthFunc DepthMask DepthRange FrontFace LineWidth LogicOp MatrixMode PointSize
        PolygonMode PolygonOffset Scissor ShadeModel StencilFunc StencilMask StencilOp
        Viewport""".split()],
]
CHANGES_ANY_STATE = r"Pop(Client)?Attrib|.*ClientAttribDefault|CallLists?|EndList|ActiveStencilFace"

# Of what glGet answers, these are no state of a context, or have answers of any length.
NOT_VARIABLES = r"GL_(MAX|MIN|NUM)_.*|.*(_FORMATS|UUID|LUID|_GRANULARITY)|GL_TIMESTAMP"
# The registry's group of state variables lacks these.
MORE_VARIABLES = (r"GL_(TEXTURE_BINDING_.*|.*_BUFFER_BINDING|CLIP_ORIGIN|CLIP_DEPTH_MODE"
                  r"|PATCH_VERTICES|DRAW_BUFFER[1-7]|CLIENT_ACTIVE_TEXTURE)")
